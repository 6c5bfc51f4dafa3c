//! The parts of an application, as a caller describes them.

/// Where a stream enters the application, at every site.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Source {
    /// A name that no other source, operator or sink has.
    pub name: String,
    /// Its part of a site's stream. Give every source one, or none for an even split.
    pub share: Option<f64>,
    /// Whether the share is a guess. It changes no result.
    pub assumed: bool,
    /// The bytes in a message that it emits. Deadlines need it, and so does a time for each message.
    pub message_size: Option<f64>,
    /// The seconds of a core that each of its messages takes to send off a machine, beside the time for its bytes.
    pub send_time: f64,
    /// The same, to receive one from another machine.
    pub receive_time: f64,
}

impl Source {
    /// A source with an even share of the stream.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            share: None,
            assumed: false,
            message_size: None,
            send_time: 0.0,
            receive_time: 0.0,
        }
    }

    /// Sets its part of a site's stream.
    #[must_use]
    pub fn share(self, share: f64) -> Self {
        Self { share: Some(share), ..self }
    }

    /// Sets the bytes in a message that it emits.
    #[must_use]
    pub fn message_size(self, bytes: f64) -> Self {
        Self { message_size: Some(bytes), ..self }
    }
}

/// An incoming edge. A name converts to a full copy, and a `(name, share)` pair to a part.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Input {
    /// The source or operator upstream.
    pub from: String,
    /// The part of that node's output that the edge carries.
    pub share: f64,
    /// Whether the share is a guess. It changes no result.
    pub assumed: bool,
}

impl From<&str> for Input {
    fn from(from: &str) -> Self {
        (from, 1.0).into()
    }
}

impl From<String> for Input {
    fn from(from: String) -> Self {
        (from, 1.0).into()
    }
}

impl<S: Into<String>> From<(S, f64)> for Input {
    fn from((from, share): (S, f64)) -> Self {
        Self { from: from.into(), share, assumed: false }
    }
}

/// One of an operator's figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OperatorFigure {
    /// [`Operator::selectivity`].
    Selectivity,
    /// [`Operator::cost`].
    Cost,
    /// [`Operator::speed`].
    Speed,
}

impl OperatorFigure {
    /// Its key in a problem file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Selectivity => "selectivity",
            Self::Cost => "cost",
            Self::Speed => "speed",
        }
    }
}

/// A processing step, which runs at a site or in the cloud.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Operator {
    /// A name that no other source, operator or sink has.
    pub name: String,
    /// What it reads.
    pub inputs: Vec<Input>,
    /// Bytes out for each byte in. It may exceed 1.
    pub selectivity: f64,
    /// Bytes of memory for each byte in its window.
    pub cost: Option<f64>,
    /// Seconds of input that it holds.
    pub window: f64,
    /// Bytes a second of input that it handles on one core.
    pub speed: Option<f64>,
    /// Bytes of memory that do not grow with its load, such as a model's weights. An idle operator uses none.
    pub footprint: f64,
    /// The hardware that a site must have, in any letter case, unless the operator is idle there.
    pub needs: Vec<String>,
    /// The bytes in a message that it emits. By default it is the largest of its inputs'.
    pub message_size: Option<f64>,
    /// The seconds of a core that each of its messages takes to send off a machine, beside the time for its bytes.
    pub send_time: f64,
    /// The same, to receive one from another machine.
    pub receive_time: f64,
    /// Whether each site may run a copy on its own stream.
    pub replicable: bool,
    /// Whether every site must run it.
    pub pinned: bool,
    /// The figures that are guesses. They change no result.
    pub assumed: Vec<OperatorFigure>,
    /// A remark for people, such as why it is not replicable.
    pub note: Option<String>,
}

impl Operator {
    /// A replicable operator that emits as much as it reads, with a window of one second.
    pub fn new(name: impl Into<String>, inputs: impl IntoIterator<Item = impl Into<Input>>) -> Self {
        Self {
            name: name.into(),
            inputs: inputs.into_iter().map(Into::into).collect(),
            selectivity: 1.0,
            cost: None,
            window: 1.0,
            speed: None,
            footprint: 0.0,
            needs: Vec::new(),
            message_size: None,
            send_time: 0.0,
            receive_time: 0.0,
            replicable: true,
            pinned: false,
            assumed: Vec::new(),
            note: None,
        }
    }

    /// Sets the bytes out for each byte in.
    #[must_use]
    pub fn selectivity(self, selectivity: f64) -> Self {
        Self { selectivity, ..self }
    }

    /// Sets the bytes of memory for each byte in its window.
    #[must_use]
    pub fn cost(self, cost: f64) -> Self {
        Self { cost: Some(cost), ..self }
    }

    /// Sets the seconds of input that it holds.
    #[must_use]
    pub fn window(self, window: f64) -> Self {
        Self { window, ..self }
    }

    /// Sets the bytes a second that it handles on one core.
    #[must_use]
    pub fn speed(self, speed: f64) -> Self {
        Self { speed: Some(speed), ..self }
    }

    /// Sets the bytes of memory that do not grow with its load.
    #[must_use]
    pub fn footprint(self, footprint: f64) -> Self {
        Self { footprint, ..self }
    }

    /// Sets the hardware that a site must have.
    #[must_use]
    pub fn needs(self, tags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { needs: tags.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets the bytes in a message that it emits.
    #[must_use]
    pub fn message_size(self, bytes: f64) -> Self {
        Self { message_size: Some(bytes), ..self }
    }

    /// What it needs that is not among a site's tags.
    pub fn lacks<'a>(&'a self, has: &'a [String]) -> impl Iterator<Item = &'a String> {
        self.needs.iter().filter(|need| !has.iter().any(|tag| tag.eq_ignore_ascii_case(need)))
    }

    /// Sets whether a site may run it.
    #[must_use]
    pub fn replicable(self, replicable: bool) -> Self {
        Self { replicable, ..self }
    }

    /// Sets whether every site must run it.
    #[must_use]
    pub fn pinned(self, pinned: bool) -> Self {
        Self { pinned, ..self }
    }
}

/// Where results leave the application.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sink {
    /// A name that no other source, operator or sink has.
    pub name: String,
    /// What it reads.
    pub inputs: Vec<Input>,
    /// Whether it is at the site, which pins everything upstream of it.
    pub local: bool,
    /// The most seconds that its mean response time may be, at every site.
    pub deadline: Option<f64>,
}

impl Sink {
    /// A sink in the cloud.
    pub fn new(name: impl Into<String>, inputs: impl IntoIterator<Item = impl Into<Input>>) -> Self {
        let inputs = inputs.into_iter().map(Into::into).collect();
        Self { name: name.into(), inputs, local: false, deadline: None }
    }

    /// Sets the most seconds that its mean response time may be.
    #[must_use]
    pub fn deadline(self, seconds: f64) -> Self {
        Self { deadline: Some(seconds), ..self }
    }

    /// Sets whether it is at the site.
    #[must_use]
    pub fn local(self, local: bool) -> Self {
        Self { local, ..self }
    }
}
