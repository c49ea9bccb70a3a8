#!/usr/bin/env python3
"""Records demo.gif: presses keys in the real binary under tmux, and paints each screen.

Needs tmux, Pillow and the DejaVu fonts. From the repository's root:

    cargo build && python3 assets/demo/record.py target/debug/stormglass
"""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]

COLUMNS, ROWS = 112, 39
CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 17, 10
FONTS = {
    False: ImageFont.truetype("DejaVuSansMono.ttf", 15),
    True: ImageFont.truetype("DejaVuSansMono-Bold.ttf", 15),
}
BACKGROUND, FOREGROUND = (24, 26, 32), (220, 223, 228)
ANSI = {2: (140, 210, 120), 3: (235, 195, 110), 6: (90, 200, 220), 9: (250, 110, 115), 13: (215, 150, 240)}

# Keys to press, in tmux's names, and the seconds for which the screen after each then stays.
SCRIPT: list[tuple[str, float]] = [
    # Word count flows through both graphs.
    ("s s s s s s", 0.5),
    ("j j", 0.5),
    ("s s s s s s s s", 0.4),
    # One tuple's route on both sides, then its tree.
    ("Enter", 2.6),
    ("Enter", 1.6),
    ("m m m m m", 0.5),
    # A join that Flink's layer breaks.
    (":open Space join", 0.2),
    ("Enter", 1.6),
    ("r", 1.0),
    ("c", 4.0),
    # A timeout, and the step that caused it.
    (":open Space forgotten-ack", 0.2),
    ("Enter", 1.4),
    ("c", 3.5),
    ("Enter", 4.5),
]


@dataclass(frozen=True)
class Pen:
    foreground: Colour = FOREGROUND
    background: Colour = BACKGROUND
    bold: bool = False
    reverse: bool = False


def indexed(number: int) -> Colour:
    if number >= 232:
        grey = 8 + 10 * (number - 232)
        return (grey, grey, grey)
    return ANSI.get(number, FOREGROUND)


def restyle(pen: Pen, codes: Iterator[int]) -> Pen:
    for code in codes:
        if code in (38, 48):
            next(codes)
            colour = indexed(next(codes))
            pen = replace(pen, foreground=colour) if code == 38 else replace(pen, background=colour)
        elif code == 0:
            pen = Pen()
        elif code in (1, 22):
            pen = replace(pen, bold=code == 1)
        elif code in (7, 27):
            pen = replace(pen, reverse=code == 7)
        elif code == 49:
            pen = replace(pen, background=BACKGROUND)
        elif 30 <= code <= 39 or 90 <= code <= 97:
            pen = replace(pen, foreground=indexed(code - 30 if code < 90 else code - 82) if code != 39 else FOREGROUND)
    return pen


def paint(screen: str) -> Image.Image:
    """Paints the output of `tmux capture-pane -e`."""
    lines = screen.splitlines()
    image = Image.new("RGB", (COLUMNS * CELL_WIDTH + 2 * MARGIN, len(lines) * CELL_HEIGHT + 2 * MARGIN), BACKGROUND)
    draw = ImageDraw.Draw(image)
    pen = Pen()
    for row, line in enumerate(lines):
        x, y = MARGIN, MARGIN + row * CELL_HEIGHT
        for codes, character in re.findall(r"\x1b\[([\d;]*)m|(.)", line):
            if not character:
                pen = restyle(pen, (int(code or 0) for code in codes.split(";")))
                continue
            ink, paper = (pen.background, pen.foreground) if pen.reverse else (pen.foreground, pen.background)
            draw.rectangle((x, y, x + CELL_WIDTH - 1, y + CELL_HEIGHT - 1), fill=paper)
            is_line = "\u2500" <= character <= "\u259f"
            draw.text((x, y - 1), character, font=FONTS[pen.bold and not is_line], fill=ink)
            x += CELL_WIDTH
    return image


def tmux(*arguments: str) -> str:
    command = ["tmux", "-u", "-f", os.devnull, "-L", f"stormglass-demo-{os.getpid()}", *arguments]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def settled_screen() -> str:
    previous = None
    while True:
        time.sleep(0.3)
        screen = tmux("capture-pane", "-p", "-e", "-N")
        if screen == previous and screen.strip():
            return screen
        previous = screen


def record(binary: str) -> list[tuple[str, float]]:
    command = ["env", "-u", "NO_COLOR", binary, "word-count", "--theme", "dark"]
    tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), *command)
    try:
        screens = [(settled_screen(), 2.0)]
        for keys, seconds in SCRIPT:
            for key in keys.split():
                tmux("send-keys", key)
                screens.append((settled_screen(), seconds))
        return screens
    finally:
        tmux("kill-server")


def main() -> None:
    screens = record(str(Path(sys.argv[1]).resolve()))
    frames = [paint(screen) for screen, _ in screens]
    # With one palette for all frames, each frame stores only what changed.
    strip = Image.new("RGB", (frames[0].width, frames[0].height * len(frames)))
    for index, frame in enumerate(frames):
        strip.paste(frame, (0, index * frame.height))
    palette = strip.quantize(96, method=Image.Quantize.MAXCOVERAGE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [round(seconds * 1000) for _, seconds in screens]
    first.save(Path(__file__).with_name("demo.gif"), save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    main()
