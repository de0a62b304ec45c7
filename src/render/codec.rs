//! Image files.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, RgbaImage};

use super::RenderError;

/// A PNG, JPEG or WebP file, turned upright if it has an orientation tag, as an image viewer shows it.
pub fn decode_photo(file: &[u8]) -> Result<RgbaImage, RenderError> {
    let decode = || -> ImageResult<_> {
        let reader = || ImageReader::new(Cursor::new(file)).with_guessed_format();
        let orientation = reader()?.into_decoder()?.orientation()?;
        let mut photo: DynamicImage = reader()?.decode()?;
        photo.apply_orientation(orientation);
        Ok(photo.into_rgba8())
    };
    decode().map_err(RenderError::Decode)
}

/// The bytes of a PNG file.
pub fn encode_png(picture: &RgbaImage) -> Result<Vec<u8>, RenderError> {
    let mut file = Cursor::new(Vec::new());
    picture.write_to(&mut file, ImageFormat::Png).map_err(RenderError::Encode)?;
    Ok(file.into_inner())
}
