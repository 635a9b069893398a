"""Remakes the README's picture of the playground."""

import argparse
from pathlib import Path

from driver import Playground, chromium

from loadtest.harness.scenario import Model
from loadtest.harness.server import tokserve

NAME = "openai-community/gpt2"
PICTURE = Path(__file__).parents[2] / "docs" / "playground.png"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", default=NAME, help=f"a folder that holds {NAME}")
    model = Model(NAME, Path(parser.parse_args().source))
    with tokserve([model]) as server, chromium() as browser:
        playground = Playground(browser.new_page(viewport={"width": 1100, "height": 800}))
        playground.open(f"http://127.0.0.1:{server.port}/")
        playground.enter(
            "A model never sees letters. It sees tokens: common words whole, "
            "and antidisestablishmentarianism in pieces.\n"
            "One character can take several: 鸚鵡 🦜\n"
            "What does not fit is cut off."
        )
        playground.fill("Max length", "43")
        playground["#tokens > .cell"].get_by_text("🦜").hover()
        end = playground["#request"].bounding_box()["y"]
        clip = {"x": 0, "y": 0, "width": 1100, "height": end}
        playground.page.screenshot(path=PICTURE, clip=clip)


if __name__ == "__main__":
    main()
