//! A certificate as JSON.

use std::io::{self, Write};
use std::path::Path;

use fogcut_certificate::Proof;
use fogcut_solver::Certificate;
use serde::{Deserialize, Serialize};

use crate::text::Text;
use crate::{Error, FileKind, limits, version};

/// What a certificate is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Subject {
    /// A placement problem.
    Problem,
    /// A bare knapsack.
    Knapsack,
}

/// A certificate that has been read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CertificateFile {
    /// What it is for.
    pub subject: Subject,
    /// Its hints.
    pub certificate: Certificate,
}

#[derive(Deserialize, Serialize)]
struct Shape<P> {
    format: Option<u64>,
    certificate: Option<Subject>,
    bound: Option<f64>,
    proof: Option<P>,
}

/// Writes a certificate, on one line.
///
/// # Errors
/// `out` fails.
pub fn write(mut out: impl Write, certificate: &Certificate, subject: Subject) -> io::Result<()> {
    let shape = Shape {
        format: Some(version::FIRST),
        certificate: Some(subject),
        bound: certificate.bound,
        proof: Some(&certificate.proof),
    };
    serde_json::to_writer(&mut out, &shape)?;
    writeln!(out)
}

/// Reads a certificate file.
///
/// # Errors
/// The file cannot be read, or is not a certificate.
pub fn read(path: impl AsRef<Path>) -> Result<CertificateFile, Error> {
    from_text(&Text::read_json(path.as_ref(), limits::DATA_BYTES)?)
}

/// Reads a certificate from text, as if it were the file at `path`.
///
/// # Errors
/// As for [`read`].
pub fn parse(path: impl AsRef<Path>, text: &str) -> Result<CertificateFile, Error> {
    from_text(&Text::new(path, text).into_json())
}

fn from_text(text: &Text) -> Result<CertificateFile, Error> {
    let shape = text.parse_versioned(FileKind::Certificate, |shape: &Shape<Proof>| shape.format)?;
    let missing = |key| Error::new(&text.path, format!("this is not a certificate: it has no \"{key}\""));
    let subject = shape.certificate.ok_or_else(|| missing("certificate"))?;
    let proof = shape.proof.ok_or_else(|| missing("proof"))?;
    Ok(CertificateFile { subject, certificate: Certificate { bound: shape.bound, proof } })
}
