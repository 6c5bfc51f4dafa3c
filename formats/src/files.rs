//! Bytes to text, and text to files, as all of fogcut reads and writes them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Error;
pub use crate::table::write_csv;

pub(crate) const NOT_TEXT: &str = "this is not UTF-8 or UTF-16 text; save the file as UTF-8";

/// About how long a piece of a file is, unless its lines are longer.
const PIECE_BYTES: usize = 16 << 10;

pub(crate) fn too_big(limit: u64) -> String {
    format!("the file is larger than the limit of {} MiB", limit >> 20)
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::new(path, format!("cannot read the file: {error}"))
}

pub(crate) fn open(path: &Path, limit: u64) -> Result<File, Error> {
    let unreadable = |error| unreadable(path, &error);
    let file = File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > limit {
        return Err(Error::new(path, too_big(limit)));
    }
    Ok(file)
}

/// UTF-8 from UTF-8 or UTF-16, without the byte-order mark.
pub(crate) fn decoded(bytes: File) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// A whole file of UTF-8 or UTF-16, as text whose lines end in `\n`.
///
/// # Errors
/// It cannot be read, is not text, or has more than `limit` bytes.
pub fn read_text(path: &Path, limit: u64) -> Result<String, Error> {
    text_from(path, decoded(open(path, limit)?), limit)
}

/// The same from a file that is open and [`decoded`].
pub(crate) fn text_from(path: &Path, decoded: impl Read, limit: u64) -> Result<String, Error> {
    let mut bytes = Vec::new();
    // A pipe has no size to check beforehand.
    let read = decoded.take(limit.saturating_add(1)).read_to_end(&mut bytes);
    if read.map_err(|error| unreadable(path, &error))? as u64 > limit {
        return Err(Error::new(path, too_big(limit)));
    }
    text_of(path, bytes, 0)
}

/// A file's text in pieces of whole lines, which stay in the processor's cache where the whole would not.
pub(crate) struct Pieces<'a, R> {
    path: &'a Path,
    limit: u64,
    reader: io::Take<BufReader<R>>,
    piece: String,
}

pub(crate) fn read_pieces(path: &Path, limit: u64) -> Result<Pieces<'_, impl Read>, Error> {
    let reader =
        BufReader::with_capacity(PIECE_BYTES, decoded(open(path, limit)?)).take(limit.saturating_add(1));
    Ok(Pieces { path, limit, reader, piece: String::with_capacity(2 * PIECE_BYTES) })
}

impl<R: Read> Pieces<'_, R> {
    /// The piece that comes after so many lines, as text whose lines end in `\n`.
    pub fn after(&mut self, lines: usize) -> Result<Option<&str>, Error> {
        let mut bytes = std::mem::take(&mut self.piece).into_bytes();
        let unreadable = |error| unreadable(self.path, &error);
        bytes.clear();
        bytes.extend_from_slice(self.reader.fill_buf().map_err(unreadable)?);
        self.reader.consume(bytes.len());
        self.reader.read_until(b'\n', &mut bytes).map_err(unreadable)?;
        if self.reader.limit() == 0 {
            return Err(Error::new(self.path, too_big(self.limit)));
        }
        self.piece = text_of(self.path, bytes, lines)?;
        Ok(Some(&*self.piece).filter(|piece| !piece.is_empty()))
    }
}

/// Decoded bytes, which come after so many lines of a file, as text whose lines end in `\n`.
fn text_of(path: &Path, bytes: Vec<u8>, lines_before: usize) -> Result<String, Error> {
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line_ends = tidied(&String::from_utf8_lossy(valid)).matches('\n').count();
        Error::new(path, NOT_TEXT).on_line(lines_before + line_ends + 1)
    })?;
    if memchr::memchr(b'\0', text.as_bytes()).is_some() {
        return Err(Error::new(path, NOT_TEXT));
    }
    Ok(if memchr::memchr(b'\r', text.as_bytes()).is_some() { tidied(&text).into_owned() } else { text })
}

/// Text with no byte-order mark, whose lines end in `\n`.
pub(crate) fn tidied(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// Whether a file's name ends in that extension, in any letter case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Writes a file so that it is never seen half written: on any failure, an existing one stays whole.
///
/// # Errors
/// The folder cannot be written to, or `write` fails. The error names the path.
pub fn write_atomically(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    replace(path.as_ref(), false, write)
}

/// Writes a file as [`write_atomically`] does, so that only its owner can ever read it.
///
/// # Errors
/// As for [`write_atomically`].
pub fn write_privately(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    replace(path.as_ref(), true, write)
}

fn replace(
    path: &Path,
    is_private: bool,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        write(&mut out)?;
        out.flush()
    };
    let attempt = || {
        let existing = path.metadata().ok();
        // A device or a pipe cannot be replaced, only written to.
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return fill(&File::create(path)?);
        }
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        folder.metadata()?;
        let mut builder = tempfile::Builder::new();
        builder.prefix(".fogcut");
        // A temporary file is private unless it is made as any other file is.
        let temporary = match is_private {
            true => builder.tempfile_in(folder)?,
            false => builder.make_in(folder, |path| File::create_new(path))?,
        };
        fill(temporary.as_file())?;
        if let Some(metadata) = existing.filter(|_| !is_private) {
            temporary.as_file().set_permissions(metadata.permissions())?;
        }
        temporary.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|error: io::Error| {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
    })
}

/// Creates a folder and its parents.
///
/// # Errors
/// It cannot be created. The error names the path.
pub fn create_folder(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot create the folder {}: {error}", path.display()))
    })
}
