//! Tables, to and from Python. A column of numbers is an array of `float64`. One of texts is a list, or an array of objects.

use std::borrow::Cow;

use fogcut_formats::memory::{Cells, Frame};
use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyList, PyString};

use crate::errors::Result;

/// A column that can be read without the GIL.
pub enum Column<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    /// The texts end to end, and where each ends.
    Texts(String, Vec<usize>),
}

impl<'py> Column<'py> {
    /// The column, if it needs no converting. An array of a subclass may mean something else, as a masked one does.
    fn of(column: &Bound<'py, PyAny>) -> Option<Self> {
        if let Ok(numbers) = column.cast_exact::<PyArray1<f64>>() {
            let numbers = numbers.try_readonly().ok()?;
            return numbers.as_slice().is_ok().then_some(Self::Numbers(numbers));
        }
        if let Ok(list) = column.cast_exact::<PyList>() {
            return Self::of_texts(list.iter());
        }
        let objects = column.cast_exact::<PyArray1<Py<PyAny>>>().ok()?.try_readonly().ok()?;
        Self::of_texts(objects.as_slice().ok()?.iter().map(|cell| cell.bind(column.py()).clone()))
    }

    fn of_texts(cells: impl ExactSizeIterator<Item = Bound<'py, PyAny>>) -> Option<Self> {
        let mut text = String::new();
        let mut ends = Vec::with_capacity(cells.len());
        for cell in cells {
            text.push_str(cell.cast::<PyString>().ok()?.to_str().ok()?);
            ends.push(text.len());
        }
        Some(Self::Texts(text, ends))
    }

    fn cells(&self) -> Result<Cells<'_>> {
        Ok(match self {
            Self::Numbers(numbers) => Cells::Numbers(numbers.as_slice()?.into()),
            Self::Texts(text, ends) => {
                let mut start = 0;
                Cells::Texts(
                    ends.iter().map(|&end| text[std::mem::replace(&mut start, end)..end].into()).collect(),
                )
            }
        })
    }
}

impl<'py> FromPyObject<'_, 'py> for Column<'py> {
    type Error = PyErr;

    fn extract(column: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Self::of(&column)
            .ok_or_else(|| PyTypeError::new_err("a column has something that is neither a number nor text"))
    }
}

/// Each heading with its column, and the labels of the rows.
pub struct Table<'py> {
    columns: Vec<(PyBackedStr, Column<'py>)>,
    labels: Option<Column<'py>>,
}

impl<'py> FromPyObject<'_, 'py> for Table<'py> {
    type Error = PyErr;

    fn extract(pair: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        pair.extract().map(|(columns, labels)| Self { columns, labels })
    }
}

impl<'py> Table<'py> {
    /// A dict of columns, if none of them needs converting.
    pub fn of_dict(columns: &Bound<'py, PyDict>) -> Option<Self> {
        let columns =
            columns.iter().map(|(heading, column)| Some((heading.extract().ok()?, Column::of(&column)?)));
        Some(Self { columns: columns.collect::<Option<_>>()?, labels: None })
    }

    pub fn frame(&self) -> Result<Frame<'_>> {
        let columns =
            self.columns.iter().map(|(heading, column)| Ok((Cow::Borrowed(&**heading), column.cells()?)));
        let labels = self.labels.as_ref().map(Column::cells).transpose()?;
        Ok(Frame::new(columns.collect::<Result<_>>()?, labels)?)
    }
}

/// Columns as a dict, by their headings.
pub fn to_dict<'py>(py: Python<'py>, columns: Vec<(Cow<str>, Cells)>) -> PyResult<Bound<'py, PyDict>> {
    let table = PyDict::new(py);
    for (heading, cells) in columns {
        match cells {
            Cells::Numbers(numbers) => table.set_item(heading, numbers.into_owned().into_pyarray(py))?,
            Cells::Texts(texts) => table.set_item(heading, texts)?,
        }
    }
    Ok(table)
}
