#!/usr/bin/env python3
"""Records demo.gif: presses keys in the real binary under tmux, and paints each screen.

Needs tmux, a JDK, Maven, Pillow and the DejaVu fonts. From the repository's root:

    cargo build && python3 assets/demo/record.py target/debug/stormglass
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]

COLUMNS, ROWS = 112, 42
CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 17, 10
FONTS = {
    False: ImageFont.truetype("DejaVuSansMono.ttf", 15),
    True: ImageFont.truetype("DejaVuSansMono-Bold.ttf", 15),
}
BACKGROUND, FOREGROUND = (24, 26, 32), (220, 223, 228)
ANSI = {2: (140, 210, 120), 3: (235, 195, 110), 6: (90, 200, 220), 9: (250, 110, 115), 13: (215, 150, 240)}

# The story of docs/tutorial.md: what to type, the text that must then appear, and the seconds for which that stays.
SCRIPT: list[tuple[str, str, float]] = [
    ("mvn -B -q test | sed -n 4,10p", "10p", 1.2),
    ("\n", "retest:", 4.5),
    ("stormglass target/stormglass/*.everyOrderGetsAnInvoice/test.yaml --exec --seed 9 --schedule pct", "pct", 1.5),
    ("\n", "PAUSED", 1.5),
    ("c", "DRAINED", 2.0),
    (':break invoice if input.order.id == "order-3"', '"order-3"', 1.8),
    ("\nC", "stopped at breakpoint", 2.0),
    ("/invoice\n4", "3 items", 4.5),
    (":step invoice\n", "a fault killed the worker", 3.5),
    (":step invoice\n", "[]", 4.5),
]
# The tutorial's first edit.
TEST = "src/test/java/com/example/billing/BillingTest.java"
METHOD = "(seeds = 10)\n    void everyOrderGetsAnInvoice(Simulation storm) {"
WITH_DEATHS = METHOD.replace("10", "100") + 'storm.stage(stormglass.junit.Fault.crash("invoice").chance(0.02));'
PATIENCE_SECONDS = 300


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


def screen_with(text: str) -> str:
    """Waits until it holds the text, and has stopped changing."""
    previous, deadline = None, time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        time.sleep(0.5)
        screen = tmux("capture-pane", "-p", "-e", "-N")
        if screen == previous and text in tmux("capture-pane", "-p"):
            return screen
        previous = screen
    sys.exit(f"never saw {text!r} on:\n{previous}")


def prepare(binary: Path, project: Path) -> None:
    subprocess.run([binary, "example", project], check=True)
    subprocess.run([binary, "install-junit"], check=True, stdout=subprocess.DEVNULL)
    test = project / TEST
    test.write_text(test.read_text().replace(METHOD, WITH_DEATHS))


def record(binary: Path, project: Path) -> list[tuple[str, float]]:
    settings = [f"PATH={binary.parent}:{os.environ['PATH']}", "PS1=$ ", "COLORFGBG=15;0"]
    shell = ["env", "-u", "NO_COLOR", *settings, "sh"]
    tmux("new-session", "-d", "-c", str(project), "-x", str(COLUMNS), "-y", str(ROWS), *shell)
    try:
        screen_with("$")
        screens = []
        for keys, text, seconds in SCRIPT:
            tmux("send-keys", "-l", keys.replace("\n", "\r"))
            screens.append((screen_with(text), seconds))
        return screens
    finally:
        tmux("kill-server")


def main() -> None:
    binary = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch) / "billing"
        prepare(binary, project)
        screens = record(binary, project)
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
