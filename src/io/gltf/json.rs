//! Typed access to the document, with errors that name the place.

use std::fmt::Display;

use serde_json::Value;

use crate::io::Cause;
use crate::scene::Properties;
use crate::scene::document::index;
pub(super) use crate::scene::document::{object, set, set_array, set_extension, set_name};

/// A JSON object and its path in the document.
#[derive(Clone)]
pub(super) struct Item<'a> {
    pub json: &'a Properties,
    path: String,
}

impl<'a> Item<'a> {
    pub fn root(json: &'a Properties) -> Self {
        Self { json, path: String::new() }
    }

    /// The error for a `fault` in this object.
    pub fn error(&self, fault: impl Display) -> Cause {
        Cause::Malformed(format!("{} {fault}", if self.path.is_empty() { "the document" } else { &self.path }))
    }

    /// The error for a property that must be there.
    pub fn missing(&self, key: &str) -> Cause {
        self.error(format_args!("has no {key}"))
    }

    /// `None` if the property is absent or null, and an error if it is not what `expected` describes.
    fn get<T>(
        &self,
        key: &str,
        expected: impl Display,
        cast: impl Fn(&'a Value) -> Option<T>,
    ) -> Result<Option<T>, Cause> {
        // Nearly every object has a handful of keys, which are compared sooner than one is hashed.
        let scan = || self.json.iter().find(|(name, _)| *name == key).map(|(_, value)| value);
        let value = if self.json.len() <= 16 { scan() } else { self.json.get(key) }.filter(|value| !value.is_null());
        value
            .map(|value| cast(value).ok_or_else(|| self.error(format_args!("needs {expected} as its {key}"))))
            .transpose()
    }

    pub fn child(&self, key: &str) -> Result<Option<Self>, Cause> {
        let child = self.get(key, "an object", Value::as_object)?;
        Ok(child.map(|json| Self { json, path: format!("{}/{key}", self.path) }))
    }

    pub fn required_child(&self, key: &str) -> Result<Self, Cause> {
        self.child(key)?.ok_or_else(|| self.missing(key))
    }

    pub fn extension(&self, name: &str) -> Result<Option<Self>, Cause> {
        self.child("extensions")?.map_or(Ok(None), |extensions| extensions.child(name))
    }

    fn list<T>(&self, key: &str, expected: &str, cast: impl Fn(&'a Value) -> Option<T>) -> Result<Vec<T>, Cause> {
        Ok(self.get(key, expected, |value| value.as_array()?.iter().map(&cast).collect())?.unwrap_or_default())
    }

    pub fn children(&self, key: &str) -> Result<Vec<Self>, Cause> {
        let children = self.list(key, "an array of objects", Value::as_object)?.into_iter().enumerate();
        Ok(children.map(|(at, json)| Self { json, path: format!("{}/{key}/{at}", self.path) }).collect())
    }

    pub fn text(&self, key: &str) -> Result<Option<&'a str>, Cause> {
        self.get(key, "a string", Value::as_str)
    }

    pub fn texts(&self, key: &str) -> Result<Vec<&'a str>, Cause> {
        self.list(key, "an array of strings", Value::as_str)
    }

    pub fn name(&self) -> Result<String, Cause> {
        Ok(self.text("name")?.unwrap_or_default().into())
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>, Cause> {
        self.get(key, "true or false", Value::as_bool)
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>, Cause> {
        self.get(key, "a number", Value::as_f64)
    }

    pub fn floats(&self, key: &str) -> Result<Vec<f32>, Cause> {
        self.list(key, "an array of numbers", |value| value.as_f64().map(|n| n as f32).filter(|n| n.is_finite()))
    }

    pub fn vector<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>, Cause> {
        self.get(key, format_args!("{N} numbers"), |value| {
            value.as_array()?.iter().map(Value::as_f64).collect::<Option<Vec<_>>>()?.try_into().ok()
        })
    }

    pub fn size(&self, key: &str) -> Result<Option<usize>, Cause> {
        self.get(key, "a whole number", index)
    }

    pub fn required_size(&self, key: &str) -> Result<usize, Cause> {
        self.size(key)?.ok_or_else(|| self.missing(key))
    }

    /// An index into an array of `count` items.
    pub fn index(&self, key: &str, count: usize) -> Result<Option<usize>, Cause> {
        self.size(key)?.map(|index| self.in_range(key, index, count)).transpose()
    }

    pub fn required_index(&self, key: &str, count: usize) -> Result<usize, Cause> {
        self.index(key, count)?.ok_or_else(|| self.missing(key))
    }

    pub fn indices(&self, key: &str, count: usize) -> Result<Vec<usize>, Cause> {
        self.list(key, "an array of indices", index)?.into_iter().map(|at| self.in_range(key, at, count)).collect()
    }

    fn in_range(&self, key: &str, index: usize, count: usize) -> Result<usize, Cause> {
        let error = || self.error(format_args!("has {index} as its {key}, but there are only {count} to choose from"));
        (index < count).then_some(index).ok_or_else(error)
    }

    /// A copy of the object without these properties.
    pub fn without(&self, keys: &[&str]) -> Properties {
        let kept = self.json.iter().filter(|(key, _)| !keys.contains(&key.as_str()));
        kept.map(|(key, value)| (key.clone(), value.clone())).collect()
    }
}
