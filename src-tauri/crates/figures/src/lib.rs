//! From tidy tables to figures and typeset tables.
//!
//! A function of [`draw`] lays one figure out on a [`Canvas`], at its final size in points, with the
//! three kinds of `chart`. The finished [`Figure`] is an SVG made by plotters plus the regions that
//! answer to a pointer. [`output`] makes PDF and PNG from that same SVG.

mod canvas;
mod chart;
pub mod draw;
mod font;
mod geometry;
mod matrix;
pub mod output;
mod style;
mod svg;
pub mod typeset;
pub mod venue;

pub use canvas::{Canvas, Figure, Footnote, Hit, Tip};
pub use font::font_faces;
pub use geometry::Rect;
pub use matrix::by_repo_matrix;
pub use style::{Cast, Theme};
