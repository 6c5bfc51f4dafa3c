//! TOML and JSON documents, read into types with errors that point into the text.

use std::fmt;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_path_to_error::{Path as KeyPath, Segment, Track};
use serde_value::{DeserializerError, Value};

use crate::files::{has_extension, read_text, tidied};
use crate::value::unknown;
use crate::{Error, FileKind, limits, memory};

const MOST_MESSAGE_CHARACTERS: usize = 600;
const MOST_KEY_CHARACTERS: usize = 60;

/// A step on the way from the top of a document to a value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// A file's text. It is JSON if its name ends in `.json`, and TOML otherwise.
#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub path: PathBuf,
    pub text: String,
    json: bool,
    /// Whether it only carries a program's values. Nobody sees its lines, so an error gives the keys that lead to the fault.
    is_unseen: bool,
}

impl Text {
    /// Text that a caller holds, taken as its file would be.
    pub fn new(path: impl AsRef<Path>, text: &str) -> Self {
        Self::of(path.as_ref(), tidied(text).into_owned())
    }

    fn of(path: &Path, text: String) -> Self {
        Self { json: has_extension(path, "json"), path: path.to_owned(), text, is_unseen: false }
    }

    /// A program's values, as JSON. Errors call them by `what` they are.
    pub fn of_values(what: &str, json: String) -> Self {
        Self { is_unseen: true, ..Self::json(&memory::label(what), json) }
    }

    pub fn read(path: &Path) -> Result<Self, Error> {
        let limit = if has_extension(path, "json") { limits::DATA_BYTES } else { limits::TEXT_BYTES };
        Ok(Self::of(path, read_text(path, limit)?))
    }

    /// Reads a file that is JSON whatever its name.
    pub fn read_json(path: &Path, limit: u64) -> Result<Self, Error> {
        Ok(Self::json(path, read_text(path, limit)?))
    }

    /// A file's tidied text, as JSON.
    pub fn json(path: &Path, text: String) -> Self {
        Self::of(path, text).into_json()
    }

    #[must_use]
    pub fn into_json(self) -> Self {
        Self { json: true, ..self }
    }

    /// Parses one of fogcut's own files. `format` gives the version that it states.
    pub fn parse_versioned<T: DeserializeOwned>(
        &self,
        kind: FileKind,
        format: impl Fn(&T) -> Option<u64>,
    ) -> Result<T, Error> {
        #[derive(Deserialize)]
        struct Version {
            format: Option<u64>,
        }
        let parsed = self.parse::<T>().map_err(|mut error| {
            let Some(path) = self.path_to_fault::<T>() else { return error };
            error.message = unknown_key::<T>(&path).unwrap_or(error.message);
            if self.is_unseen { self.error_at(&steps(&path), error.message) } else { error }
        });
        // A newer file may well fail to parse, and its version is the better explanation.
        let version = match &parsed {
            Ok(file) => format(file),
            Err(_) => self.parse::<Version>().ok().and_then(|file| file.format),
        };
        match version.and_then(|version| kind.refusal(version)) {
            Some(cause) => Err(self.error_at(&[Step::Key("format")], cause)),
            None => parsed,
        }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.run(PhantomData::<T>).map_err(|fault| self.error(in_our_terms(&fault.message), fault.offset))
    }

    /// Where the text cannot be read as a `T`.
    fn path_to_fault<T: DeserializeOwned>(&self) -> Option<KeyPath> {
        let mut track = Track::new();
        self.run(Tracked::<T>(&mut track, PhantomData)).err()?;
        Some(track.path())
    }

    fn error(&self, message: impl fmt::Display, offset: Option<usize>) -> Error {
        let error = Error::new(&self.path, message);
        match offset.filter(|_| !self.is_unseen) {
            Some(offset) => error.at(&self.text, offset),
            None => error,
        }
    }

    /// An error at the value that `path` leads to, or else at the nearest one on the way.
    pub fn error_at(&self, path: &[Step], message: impl fmt::Display) -> Error {
        if self.is_unseen && !path.is_empty() {
            return self.error(format!("{}: {message}", spelled(path)), None);
        }
        let offset_of = |steps: usize| self.run(Seek(&path[..steps])).err()?.offset;
        self.error(message, (1..=path.len()).rev().find_map(offset_of))
    }

    /// Points a fault that the solver found at the entry that it came from.
    pub fn locate(&self, fault: &fogcut_solver::Error) -> Error {
        let mut path = Vec::new();
        if let Some((list, index)) = fault.subject.entry() {
            path.extend([Step::Key(list), Step::Index(index)]);
        }
        path.extend(fault.key.map(Step::Key));
        path.extend(fault.entry.map(Step::Index));
        self.error_at(&path, fault)
    }

    fn run<T>(&self, seed: impl for<'de> DeserializeSeed<'de, Value = T>) -> Result<T, Fault> {
        if self.json {
            let mut document = serde_json::Deserializer::from_str(&self.text);
            let parsed = seed.deserialize(&mut document).and_then(|value| document.end().map(|()| value));
            return parsed.map_err(|error| self.json_fault(&error));
        }
        let parsed = toml::Deserializer::parse(&self.text).and_then(|document| seed.deserialize(document));
        parsed.map_err(|error| Fault {
            message: error.message().to_owned(),
            offset: error.span().map(|span| span.start),
        })
    }

    fn json_fault(&self, error: &serde_json::Error) -> Fault {
        let lines_before = self.text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let place = format!(" at line {} column {}", error.line(), error.column());
        Fault { message: error.to_string().trim_end_matches(&place).to_owned(), offset: Some(offset) }
    }
}

/// The message for a key that `T` does not have, if that is the fault at the end of the path.
fn unknown_key<T: DeserializeOwned>(path: &KeyPath) -> Option<String> {
    // The parsers turn every error into text. A document of just the path to the fault gives it as data.
    let just_the_path = steps(path).iter().rev().fold(Value::Unit, |inner, step| match *step {
        Step::Index(_) => Value::Seq(vec![inner]),
        Step::Key(key) => Value::Map([(Value::String(key.into()), inner)].into()),
    });
    let Err(DeserializerError::UnknownField(key, known)) = just_the_path.deserialize_into::<T>() else {
        return None;
    };
    Some(unknown("key", &key, known))
}

fn steps(path: &KeyPath) -> Vec<Step<'_>> {
    let steps = path.iter().filter_map(|segment| match segment {
        Segment::Seq { index } => Some(Step::Index(*index)),
        Segment::Map { key } => Some(Step::Key(key)),
        Segment::Enum { .. } | Segment::Unknown => None,
    });
    steps.collect()
}

/// A path such as `operators[2].cost`.
pub(crate) fn spelled(path: &[Step]) -> String {
    let step = |step: &Step| match *step {
        Step::Key(key) => format!(".{}", key.chars().take(MOST_KEY_CHARACTERS).collect::<String>()),
        Step::Index(index) => format!("[{index}]"),
    };
    path.iter().map(step).collect::<String>().trim_start_matches('.').to_owned()
}

/// Why a parser stopped, and at which byte.
struct Fault {
    message: String,
    offset: Option<usize>,
}

/// A file has keys where serde has fields. Its messages may also quote a value of any length.
fn in_our_terms(message: &str) -> String {
    let message: String = message.chars().take(MOST_MESSAGE_CHARACTERS).collect();
    message.replace("missing field", "missing key").replace("duplicate field", "repeated key")
}

/// Reads a `T`, and records the path to any fault.
struct Tracked<'a, T>(&'a mut Track, PhantomData<T>);

impl<'de, T: Deserialize<'de>> DeserializeSeed<'de> for Tracked<'_, T> {
    type Value = T;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        T::deserialize(serde_path_to_error::Deserializer::new(deserializer, self.0))
    }
}

/// Walks to a value and fails there, since both parsers give a position only with an error.
#[derive(Clone, Copy)]
struct Seek<'a>(&'a [Step<'a>]);

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("nothing")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let [Step::Key(wanted), rest @ ..] = self.0 else { return Err(de::Error::custom("here")) };
        while let Some(key) = map.next_key::<String>()? {
            if key == *wanted {
                map.next_value_seed(Seek(rest))?
            } else {
                map.next_value::<IgnoredAny>().map(drop)?
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let [Step::Index(wanted), rest @ ..] = self.0 else { return Err(de::Error::custom("here")) };
        for _ in 0..*wanted {
            list.next_element::<IgnoredAny>()?;
        }
        list.next_element_seed(Seek(rest))?;
        while list.next_element::<IgnoredAny>()?.is_some() {}
        Ok(())
    }
}
