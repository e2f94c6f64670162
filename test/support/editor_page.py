"""The site editor in a browser, worked as its user would work it."""

import re
import shlex
from pathlib import Path

import numpy as np

from planner_node import load_map
from planner_node.cli.main import main


class Editor:
    """Places are metres in the map's frame. It writes to the current folder."""

    def __init__(self, page):
        self.page, self.questions, self.agrees = page, [], True
        page.on("dialog", self._answer)

    def _answer(self, dialog):
        self.questions.append(dialog.message or dialog.type)
        dialog.accept() if self.agrees else dialog.dismiss()

    def start(self, source="builtin", *words, size=(1400, 900)):
        assert main(["edit", str(source), *words, "-o", "site.html"]) == 0
        self.grid = load_map(source)
        self.page.set_viewport_size({"width": size[0], "height": size[1]})
        self.page.goto(Path("site.html").absolute().as_uri())
        self.page.wait_for_selector("[aria-pressed=true]")
        self.look()

    def look(self):
        """Learns where the map lies on the screen, from the pointer's position as it is shown."""
        box = self.page.locator("canvas").bounding_box()
        shares = np.array([(0.1, 0.2), (0.9, 0.2), (0.1, 0.9)])
        pixels = ([box["x"], box["y"]] + shares * [box["width"], box["height"]]).round()
        metres = []
        for pixel in pixels.tolist():
            self.page.mouse.move(*pixel)
            metres.append([*map(float, re.findall(r"-?[\d.]+", self.text("#pointer"))), 1])
        self._to_pixels = np.linalg.solve(metres, pixels)

    def pixel(self, place, aside=(0, 0)):
        return ([*place, 1] @ self._to_pixels + aside).tolist()

    def text(self, selector):
        return self.page.text_content(selector)

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def click(self, place, **options):
        self.page.mouse.click(*self.pixel(place), **options)

    def drag(self, start, end, aside=(0, 0)):
        """It presses `aside` pixels from the start."""
        self.page.mouse.move(*self.pixel(start, aside))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(end), steps=2)
        self.page.mouse.up()

    def draw(self, tool, start, end, name=None, kind=None):
        self.page.click(f"#{tool}")
        self.drag(start, end)
        if name:
            self.page.fill("#name", name)
        if kind:
            self.page.select_option("#type", label=kind)

    def open(self, name, text):
        """Gives what the page has to say about it."""
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        self.page.evaluate("document.getElementById('hint').textContent = ''")
        self.page.set_input_files("#chooser", name)
        self.page.wait_for_selector("#hint:not(:empty)")
        return self.text("#notice")

    def save(self, kind):
        with self.page.expect_download() as download:
            self.page.click(f"#save-{kind}")
        download.value.save_as(name := download.value.suggested_filename)
        return Path(name)

    def command(self):
        """The arguments of the command that it shows."""
        words = shlex.split(self.text("#command"))
        assert words[:4] == ["python", "-m", "planner_node", "check"]
        return words[3:]
