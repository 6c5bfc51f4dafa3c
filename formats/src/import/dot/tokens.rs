//! The words and marks of the DOT language, split as Graphviz splits them.

use std::borrow::Cow;

use fogcut_words::quoted;

const KEYWORDS: [&str; 6] = ["strict", "digraph", "graph", "subgraph", "node", "edge"];
const MARKS: [&str; 11] = ["->", "--", "{", "}", "[", "]", ";", ",", "=", ":", "+"];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// A keyword, in lower case, or punctuation.
    Fixed(&'static str),
    /// A name or number with no quotes.
    Bare(&'a str),
    /// A string in double quotes or angle brackets, without them.
    Quoted(Cow<'a, str>),
    End,
}

impl Token<'_> {
    pub fn describe(&self) -> String {
        match self {
            Self::Fixed(text) => format!("`{text}`"),
            Self::Bare(text) => quoted(text),
            Self::Quoted(text) => quoted(text),
            Self::End => "the end of the file".into(),
        }
    }
}

/// Splits a text into tokens, one at a time.
pub(super) struct Tokens<'a> {
    text: &'a str,
    rest: &'a str,
    /// Where the latest token, or the fault in its place, starts.
    pub offset: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, rest: text, offset: 0 }
    }

    pub fn next(&mut self) -> Result<Token<'a>, String> {
        self.skip_blanks()?;
        let Some(first) = self.rest.chars().next() else { return Ok(Token::End) };
        if let Some(mark) = MARKS.into_iter().find(|mark| self.rest.starts_with(mark)) {
            self.take(mark.len());
            return Ok(Token::Fixed(mark));
        }
        match first {
            '"' => self.string(),
            '<' => self.html(),
            '-' | '.' | '0'..='9' => self.number(),
            _ if is_letter(first) => Ok(self.word()),
            _ => Err(format!("{first:?} can stand only in quotes")),
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn skip_blanks(&mut self) -> Result<(), String> {
        loop {
            self.rest = self.rest.trim_start();
            self.offset = self.text.len() - self.rest.len();
            if self.rest.starts_with("//") || self.rest.starts_with('#') {
                self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                self.rest = comment.split_once("*/").ok_or("a comment is never closed")?.1;
            } else {
                return Ok(());
            }
        }
    }

    fn word(&mut self) -> Token<'a> {
        let word = self.take(self.rest.find(|c| !is_in_word(c)).unwrap_or(self.rest.len()));
        let keyword = KEYWORDS.into_iter().find(|keyword| keyword.eq_ignore_ascii_case(word));
        keyword.map_or(Token::Bare(word), Token::Fixed)
    }

    /// Graphviz reads `5MB` as two tokens, and warns that it is ambiguous. Here that is an error.
    fn number(&mut self) -> Result<Token<'a>, String> {
        let sign = usize::from(self.rest.starts_with('-'));
        let length = self.rest[sign..].find(|c| !is_in_word(c) && c != '.');
        let number = self.take(length.map_or(self.rest.len(), |length| sign + length));
        let digits = number[sign..].replacen('.', "", 1);
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(format!(
                "the text with {} is no plain name or number, so it needs quotes",
                quoted(number)
            ));
        }
        Ok(Token::Bare(number))
    }

    /// A backslash escapes a quote or a line's end. Any other pair stays as it is.
    fn string(&mut self) -> Result<Token<'a>, String> {
        let mut text = String::new();
        let mut characters = self.rest[1..].chars();
        loop {
            match characters.next().ok_or("a quote is never closed")? {
                '"' => break,
                '\\' => match characters.next() {
                    Some('"') => text.push('"'),
                    Some('\n') | None => {}
                    Some(other) => text.extend(['\\', other]),
                },
                other => text.push(other),
            }
        }
        self.rest = characters.as_str();
        Ok(Token::Quoted(text.into()))
    }

    fn html(&mut self) -> Result<Token<'a>, String> {
        let mut depth = 0_usize;
        for (at, bracket) in self.rest.match_indices(['<', '>']) {
            depth = if bracket == "<" { depth + 1 } else { depth - 1 };
            if depth == 0 {
                return Ok(Token::Quoted(self.take(at + 1)[1..at].into()));
            }
        }
        Err("a `<` is never closed".into())
    }
}

fn is_letter(c: char) -> bool {
    c.is_ascii_alphabetic() || c == '_' || !(c.is_ascii() || c.is_whitespace())
}

fn is_in_word(c: char) -> bool {
    is_letter(c) || c.is_ascii_digit()
}
