use ratatui::buffer::Buffer;

use super::text;

/// A frame as the terminal would show it, without trailing blanks.
pub(super) fn screen_text(buffer: &Buffer) -> String {
    let line = |cells: &[ratatui::buffer::Cell]| {
        let mut line = String::new();
        let mut column = 0;
        while let Some(cell) = cells.get(column) {
            line.push_str(cell.symbol());
            column += text::width(cell.symbol()).max(1);
        }
        line.trim_end().to_owned()
    };
    buffer.content.chunks(usize::from(buffer.area.width.max(1))).map(line).collect::<Vec<_>>().join("\n")
}
