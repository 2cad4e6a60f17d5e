mod archives;
mod graphs;
mod partitions;
mod script;
mod snippets;
