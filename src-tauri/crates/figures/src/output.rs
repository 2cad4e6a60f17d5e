//! A figure as a file. Nothing here reads the clock or the system's fonts, so the bytes never vary.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use pdf_writer::{Content, Finish, Name, Pdf, Ref, TextStr};
use probe_model::display::one_line;
use resvg::{tiny_skia, usvg};

use crate::Figure;
use crate::font::{self, FAMILY};
use crate::typeset::escape_html;

const PNG_DPI: f64 = 300.0;
const MOST_PIXELS: f64 = 200e6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    Svg,
    Pdf,
    Png,
}

impl ImageFormat {
    pub fn from_extension(extension: &str) -> Option<Self> {
        [Self::Svg, Self::Pdf, Self::Png].into_iter().find(|format| format.extension().eq_ignore_ascii_case(extension))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Pdf => "pdf",
            Self::Png => "png",
        }
    }
}

/// What travels inside the file, unseen.
pub struct Metadata<'a> {
    pub title: &'a str,
    pub description: &'a str,
    /// The digest of the records and the command that remakes the figure.
    pub provenance: &'a str,
}

#[derive(Debug, thiserror::Error)]
#[error("the figure cannot be written as {format}: {cause}")]
pub struct Error {
    format: &'static str,
    cause: String,
}

pub fn encode(figure: &Figure, format: ImageFormat, metadata: &Metadata) -> Result<Vec<u8>, Error> {
    let bytes = match format {
        ImageFormat::Svg => Ok(svg(figure, metadata).into_bytes()),
        ImageFormat::Pdf => pdf(figure, metadata),
        ImageFormat::Png => png(figure, metadata),
    };
    bytes.map_err(|cause| Error { format: format.extension(), cause: cause.to_string() })
}

type Attempt<T> = Result<T, Box<dyn std::error::Error>>;

fn svg(figure: &Figure, metadata: &Metadata) -> String {
    let (root, body) = figure.svg.split_once('>').expect("an SVG opens with its root element");
    let [title, description, provenance] = [metadata.title, metadata.description, metadata.provenance].map(escape_html);
    let faces = font::font_faces();
    format!(
        "{root} role=\"img\">\n<title>{title}</title>\n<desc>{description}</desc>\n<metadata>{provenance}</metadata>\n<style>\n{faces}</style>{body}"
    )
}

fn tree(svg: &str) -> Attempt<usvg::Tree> {
    static FONTS: LazyLock<Arc<usvg::fontdb::Database>> = LazyLock::new(|| {
        let mut fonts = usvg::fontdb::Database::new();
        font::TRUETYPE
            .iter()
            .for_each(|bytes| drop(fonts.load_font_source(usvg::fontdb::Source::Binary(Arc::new(*bytes)))));
        fonts.set_sans_serif_family(FAMILY);
        Arc::new(fonts)
    });
    Ok(usvg::Tree::from_str(svg, &usvg::Options { fontdb: FONTS.clone(), dpi: 72.0, ..Default::default() })?)
}

/// The drawing without its bold text, and that text alone. svg2pdf writes fonts in the order of a
/// hash map, so only a drawing with one font gives the same bytes each time.
fn layers(svg: &str) -> [String; 2] {
    let root = svg.split_inclusive('>').next().unwrap_or_default();
    let (mut plain, mut bold) = (String::new(), root.to_owned());
    for part in svg.split_inclusive("</text>") {
        let (shapes, text) = part.split_at(part.rfind("<text").unwrap_or(part.len()));
        let is_bold = text.split('>').next().is_some_and(|tag| tag.contains("font-weight=\"bold\""));
        plain.push_str(shapes);
        if is_bold { &mut bold } else { &mut plain }.push_str(text);
    }
    [plain, bold + "</svg>"]
}

/// svg2pdf's own page has no place for metadata, so its drawings are set on a page made here.
fn pdf(figure: &Figure, metadata: &Metadata) -> Attempt<Vec<u8>> {
    let mut next = Ref::new(1);
    let [catalog, pages, page, contents, info] = [(); 5].map(|()| next.bump());
    let mut drawings = Vec::new();
    for (name, svg) in [Name(b"Figure"), Name(b"Bold")].into_iter().zip(layers(&figure.svg)) {
        let (drawing, root) = svg2pdf::to_chunk(&tree(&svg)?, Default::default()).map_err(|error| error.to_string())?;
        let mut renumbered = HashMap::new();
        let drawing = drawing.renumber(|old| *renumbered.entry(old).or_insert_with(|| next.bump()));
        drawings.push((name, renumbered[&root], drawing));
    }
    let (width, height) = (figure.width as f32, figure.height as f32);

    let mut pdf = Pdf::new();
    // pdfTeX warns about any included file above version 1.5.
    pdf.set_version(1, 5);
    pdf.catalog(catalog).pages(pages);
    pdf.pages(pages).kids([page]).count(1);
    let mut sheet = pdf.page(page);
    sheet.parent(pages).media_box(pdf_writer::Rect::new(0.0, 0.0, width, height)).contents(contents);
    sheet.resources().x_objects().pairs(drawings.iter().map(|(name, root, _)| (*name, *root)));
    sheet.finish();
    let mut content = Content::new();
    content.transform([width, 0.0, 0.0, height, 0.0, 0.0]);
    for (name, _, drawing) in &drawings {
        content.x_object(*name);
        pdf.extend(drawing);
    }
    pdf.stream(contents, &content.finish());
    let [title, description, provenance] = [metadata.title, metadata.description, metadata.provenance].map(one_line);
    pdf.document_info(info)
        .title(TextStr(&title))
        .subject(TextStr(&description))
        .keywords(TextStr(&provenance))
        .creator(TextStr("PROBE Workbench"));
    Ok(pdf.finish())
}

fn png(figure: &Figure, metadata: &Metadata) -> Attempt<Vec<u8>> {
    let scale = PNG_DPI / 72.0;
    let (width, height) = ((figure.width * scale).round(), (figure.height * scale).round());
    let pixmap = (width * height <= MOST_PIXELS).then(|| tiny_skia::Pixmap::new(width as u32, height as u32)).flatten();
    let mut pixmap = pixmap.ok_or("it is too large for a bitmap; choose PDF or SVG, or narrow the filter")?;
    let stretch = tiny_skia::Transform::from_scale((width / figure.width) as f32, (height / figure.height) as f32);
    resvg::render(&tree(&figure.svg)?, stretch, &mut pixmap.as_mut());

    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixmap.width(), pixmap.height());
    let per_metre = (PNG_DPI / 0.0254).round() as u32;
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Default);
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: per_metre, yppu: per_metre, unit: png::Unit::Meter }));
    for (keyword, text) in
        [("Title", metadata.title), ("Description", metadata.description), ("Comment", metadata.provenance)]
    {
        encoder.add_itxt_chunk(keyword.to_owned(), one_line(text))?;
    }
    let opaque = pixmap
        .pixels()
        .iter()
        .map(|pixel| pixel.demultiply())
        .flat_map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]);
    encoder.write_header()?.write_image_data(&opaque.collect::<Vec<u8>>())?;
    Ok(bytes)
}
