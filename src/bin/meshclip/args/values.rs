//! Parsers for the values of options.

use meshclip::glam::DVec3;
use meshclip::scene::srgb_to_linear;

/// A finite number.
pub fn number(text: &str) -> Result<f64, String> {
    // Documents and web pages set a minus as U+2212.
    let number = text.trim().replace('\u{2212}', "-").parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("`{}` is not a finite number", text.trim()))
}

/// A number above zero.
pub fn positive(text: &str) -> Result<f64, String> {
    Some(number(text)?).filter(|&number| number > 0.0).ok_or_else(|| "it must be above zero".into())
}

/// Exactly `N` items between commas.
pub fn list<T, const N: usize>(text: &str, item: impl Fn(&str) -> Result<T, String>) -> Result<[T; N], String> {
    let count = text.split(',').count();
    let wrong_count = || format!("it needs {N} numbers between commas, with points for decimals, but has {count}");
    if count != N {
        return Err(wrong_count());
    }
    text.split(',').map(item).collect::<Result<Vec<T>, _>>()?.try_into().map_err(|_| wrong_count())
}

/// Exactly `N` finite numbers.
pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    list(text, number)
}

/// Three numbers.
pub fn vector(text: &str) -> Result<DVec3, String> {
    numbers(text).map(DVec3::from)
}

/// A number, or a ratio such as `16:9`.
pub fn ratio(text: &str) -> Result<f64, String> {
    text.split_once([':', '/']).map_or_else(|| positive(text), |(over, under)| Ok(positive(over)? / positive(under)?))
}

/// An sRGB colour as CSS spells it in hex, made linear.
pub fn color(text: &str) -> Result<[f32; 4], String> {
    let digits: Option<Vec<u32>> =
        text.trim().trim_start_matches('#').chars().map(|digit| digit.to_digit(16)).collect();
    let bytes: Vec<u32> = match digits {
        Some(digits) if matches!(digits.len(), 3 | 4) => digits.iter().map(|digit| digit * 17).collect(),
        Some(digits) if matches!(digits.len(), 6 | 8) => digits.chunks(2).map(|pair| pair[0] * 16 + pair[1]).collect(),
        _ => return Err("it must be hex digits for red, green and blue, such as ff8800".into()),
    };
    let [red, green, blue, alpha] = std::array::from_fn(|channel| *bytes.get(channel).unwrap_or(&255) as f32 / 255.0);
    Ok([srgb_to_linear(red), srgb_to_linear(green), srgb_to_linear(blue), alpha])
}

/// The width of a gap, or `all`.
pub fn gap(text: &str) -> Result<f64, String> {
    let width = if text.eq_ignore_ascii_case("all") { Some(f64::INFINITY) } else { number(text).ok() };
    width.filter(|&width| width >= 0.0).ok_or_else(|| "it must be a distance of zero or more, or `all`".into())
}
