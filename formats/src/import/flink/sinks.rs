//! Where a job's stream ends.
//!
//! A Flink sink can be several operators: a writer, which takes the stream, and then committers and compactors,
//! which are sent only notes of what was written. Going by byte counts, such a writer is a filter that keeps almost
//! nothing, and would be moved to every site. A plan does not mark it, so it is known by its name.

use hashbrown::HashSet;

use super::chain::Chained;
use super::job::{Edge, Job, Vertex};

/// How the names of the writers of Flink's file, Iceberg and Hudi connectors end.
const WRITERS: [&str; 7] = [
    "FileWriter",
    "StreamWriter",
    "streaming-writer",
    "batch-writer",
    "stream_write",
    "bucket_write",
    "append_write",
];
/// What the operators that follow a writer have in their names.
const BOOKKEEPERS: [&str; 4] = ["Committer", "Compactor", "compact-", "compact_"];
/// The sinks with which connectors close a topology that has nothing more to write.
const CLOSERS: [&str; 4] = ["end: Writer", "Sink: end", "Sink: clean_commits", "Sink: dummy"];

/// Marks each vertex's sinks, and takes what follows them out of the job.
pub(super) fn find(job: &mut Job) {
    let mut feeds_committer = vec![false; job.vertices.len()];
    for edge in &job.edges {
        feeds_committer[edge.from] |= is_bookkeeper(&job.vertices[edge.to].operators[0].name);
    }
    for (vertex, feeds_committer) in job.vertices.iter_mut().zip(feeds_committer) {
        mark_writers(vertex, feeds_committer);
    }
    drop_bookkeeping(job);

    let mut is_read = vec![false; job.vertices.len()];
    job.edges.iter().for_each(|edge| is_read[edge.from] = true);
    for (vertex, is_read) in job.vertices.iter_mut().zip(is_read) {
        if !is_read {
            mark_leaves(vertex);
        } else if vertex.operators[0].is_sink {
            // An ordinary operator reads it, so it must be one too.
            vertex.writes_outside = true;
            vertex.operators.iter_mut().for_each(|own| *own = Chained::new(&own.name, own.parent));
        }
    }
}

/// An operator's name without the `[3]:` before it and the arguments after it, which SQL's descriptions have.
fn stem(name: &str) -> &str {
    let numbered = name.strip_prefix('[').and_then(|name| name.split_once("]:"));
    let name = numbered.map_or(name, |(_, name)| name);
    name.split_once('(').map_or(name, |(stem, _)| stem).trim()
}

fn is_writer(name: &str) -> bool {
    // Some connectors add their table, as in `Writer : orders`.
    let kind = stem(name).split(':').next().unwrap_or_default().trim_end();
    name.ends_with(": Writer")
        || ["Sink", "Writer"].contains(&kind)
        || WRITERS.iter().any(|end| kind.ends_with(end))
}

fn is_bookkeeper(name: &str) -> bool {
    name.ends_with("Committer")
        || CLOSERS.contains(&name)
        || BOOKKEEPERS.iter().any(|word| stem(name).contains(word))
}

/// Whether an operator only finishes the work of a writer before it. `is_before` says which writers those are.
fn finishes(name: &str, is_before: impl Fn(&str) -> bool) -> bool {
    // Flink names the parts of the sink `archive` as `archive: Writer`, `archive: Committer` and so on.
    let is_same_sink = name.rsplit_once(": ").is_some_and(|(sink, _)| is_before(&format!("{sink}: Writer")));
    is_bookkeeper(name) || (is_same_sink && !is_writer(name))
}

fn mark_writers(vertex: &mut Vertex, feeds_committer: bool) {
    let operators = &mut vertex.operators;
    let mut is_committed = vec![feeds_committer; operators.len()];
    let mut passes_stream_on = vec![false; operators.len()];
    for reader in operators.iter() {
        if let Some(parent) = reader.parent {
            is_committed[parent] |= is_bookkeeper(&reader.name);
            let is_finisher = finishes(&reader.name, |writer| writer == operators[parent].name);
            passes_stream_on[parent] |= !is_finisher && !is_writer(&reader.name);
        }
    }
    for index in usize::from(vertex.is_source)..operators.len() {
        let Chained { name, parent, .. } = &operators[index];
        // The writer of a connector that is not listed still has a committer after it.
        let writes = is_writer(name) || (is_committed[index] && stem(name).to_lowercase().contains("writ"));
        if parent.is_some_and(|parent| operators[parent].is_sink || operators[parent].follows_sink) {
            operators[index].follows_sink = true;
        } else if writes && passes_stream_on[index] {
            vertex.writes_outside = true;
        } else {
            operators[index].is_sink = writes;
        }
    }
}

/// In a vertex that nothing reads, the end of each branch is a sink, whatever its name.
fn mark_leaves(vertex: &mut Vertex) {
    let parents: HashSet<usize> = vertex.operators.iter().filter_map(|operator| operator.parent).collect();
    for (index, operator) in vertex.operators.iter_mut().enumerate().skip(usize::from(vertex.is_source)) {
        operator.is_sink |= !parents.contains(&index) && !operator.follows_sink;
    }
}

/// Whether each edge carries a writer's notes, and not the stream.
fn edges_with_notes(job: &Job) -> Vec<bool> {
    let sinks: Vec<HashSet<&str>> =
        job.vertices.iter().map(|vertex| vertex.sinks().map(|sink| sink.name.as_str()).collect()).collect();
    let has_notes = |edge: &Edge| {
        let reader = &job.vertices[edge.to].operators[0].name;
        !sinks[edge.from].is_empty() && finishes(reader, |writer| sinks[edge.from].contains(writer))
    };
    job.edges.iter().map(has_notes).collect()
}

/// A vertex is bookkeeping once all its inputs are notes, and then its outputs are notes too.
fn drop_bookkeeping(job: &mut Job) {
    let mut streams_in = vec![0_usize; job.vertices.len()];
    let mut outputs = vec![Vec::new(); job.vertices.len()];
    let mut notes = Vec::new();
    for (index, (edge, has_notes)) in job.edges.iter().zip(edges_with_notes(job)).enumerate() {
        streams_in[edge.to] += 1;
        if has_notes { notes.push(index) } else { outputs[edge.from].push(index) }
    }
    let mut is_stream = vec![true; job.edges.len()];
    while let Some(note) = notes.pop() {
        is_stream[note] = false;
        let reader = job.edges[note].to;
        streams_in[reader] -= 1;
        if streams_in[reader] == 0 {
            job.vertices[reader].is_bookkeeping = true;
            notes.append(&mut outputs[reader]);
        }
    }
    let mut is_stream = is_stream.into_iter();
    job.edges.retain(|_| is_stream.next() == Some(true));
}
