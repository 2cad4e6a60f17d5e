use std::collections::VecDeque;

/// The head and the tail of a stream of any length, in bounded memory.
pub(crate) struct Excerpt {
    most: usize,
    seen: u64,
    head: Vec<u8>,
    tail: VecDeque<u8>,
}

impl Excerpt {
    pub fn new(most: usize) -> Excerpt {
        Excerpt { most, seen: 0, head: Vec::new(), tail: VecDeque::new() }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.seen += bytes.len() as u64;
        let (for_head, for_tail) = bytes.split_at(bytes.len().min(self.most / 2 - self.head.len()));
        self.head.extend_from_slice(for_head);
        self.tail.extend(for_tail);
        self.tail.drain(..self.tail.len().saturating_sub(self.most.div_ceil(2)));
    }

    pub fn is_cut(&self) -> bool {
        self.seen > self.most as u64
    }

    /// The note about a cut counts towards the bound, and is left out where it would crowd out the text.
    pub fn into_bytes(mut self) -> Vec<u8> {
        let note = format!("\n[... cut from {} bytes ...]\n", self.seen);
        if self.is_cut() && note.len() * 2 < self.head.len() {
            self.head.truncate(self.head.len() - note.len());
            self.head.extend_from_slice(note.as_bytes());
        }
        self.head.extend(self.tail);
        self.head
    }
}
