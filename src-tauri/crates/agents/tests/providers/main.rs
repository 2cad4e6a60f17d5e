//! Each protocol over HTTP, against loopback servers that replay what the providers document.

mod answers;
mod anthropic;
mod batch;
mod chat;
mod conversations;
mod failures;
mod gemini;
mod keys;
mod responses;
mod schemas;
mod settings;
mod support;
mod transport;
