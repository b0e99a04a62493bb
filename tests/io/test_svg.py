"""What an SVG shows is read, and what cannot be known is said. Areas are worked out from the geometry."""

import numpy as np
import pytest

import shapematch as sm

pytestmark = pytest.mark.filterwarnings("ignore::shapematch.io.reading.ReadWarning")

SQUARE = '<rect x="10" y="10" width="80" height="80" {}/>'
CORNER = '<rect x="10" y="10" width="40" height="40" {}/>'
CLIPPED, MASKED, SMALL = SQUARE.format('clip-path="url(#c)"'), SQUARE.format('mask="url(#c)"'), CORNER.format("")
CLIP = f'<clipPath id="c">{SMALL}</clipPath>'
TRIANGLE = '<path d="M10 10h40v30z"/>'


def read(body, page='viewBox="0 0 100 100" width="10mm" height="10mm"'):
    return sm.read_all({"a.svg": f'<svg xmlns="http://www.w3.org/2000/svg" {page}>{body}</svg>'.encode()})


@pytest.mark.parametrize(
    ("body", "area"),
    [
        (CLIP + CLIPPED, 1600),
        (f"{CLIPPED}<defs>{CLIP}</defs>", 1600),
        (CLIP + '<g style="clip-path: url(\'#c\')" transform="scale(.5)">' + SQUARE.format("") + "</g>", 400),
        (CLIP + '<g clip-path="url(#c)">' + SQUARE.format('transform="translate(20)"') + "</g>", 800),
        (f'<clipPath id="c" transform="translate(60)">{SMALL}</clipPath>{CLIPPED}', 800),
        (
            '<defs><circle id="o" cx="10" cy="10" r="40"/></defs><clipPath id="c"><use href="#o"/></clipPath>'
            + CLIPPED,
            400 * np.pi,
        ),
        (f'<clipPath id="c"><path clip-rule="evenodd" d="M0 0H100V100H0z M5 5H50V50H5z"/></clipPath>{CLIPPED}', 4800),
        (f'{CLIP}<path clip-path="url(#c)" d="M10 10H90V90H10z M30 30V70H70V30z"/>', 1200),
        ('<mask id="c">' + CORNER.format('fill="#fff"') + f"</mask>{MASKED}", 1600),
        (f'<symbol id="s" viewBox="0 0 100 100">{SMALL}</symbol><use href="#s" x="5" width="50" height="80"/>', 400),
        (f'<svg x="20" width="50" height="50" viewBox="0 0 100 100">{SMALL}</svg>', 400),
        (f'<svg width="30" height="50">{SMALL}</svg>', 800),
        (f'<switch><foreignObject requiredExtensions="x"/>{SMALL}{SQUARE.format("")}</switch>', 1600),
        (f'<pattern id="p">{SQUARE.format("")}</pattern>' + CORNER.format('fill="url(#p)"'), 1600),
        (f'<g opacity="0">{SQUARE.format("opacity=" + repr("1"))}</g>{SMALL}', 1600),
        ('<g stroke="#000" stroke-width="0"><path d="M10 10h40v30"/></g>', 600),
        (SQUARE.format('fill-opacity="0"') + SMALL, 1600),
        (
            '<style>#layer > .a { display: none !important }</style><g id="layer">'
            + SQUARE.format('class="a b"')
            + f"</g>{SMALL}",
            1600,
        ),
        (f'<style>#s{{fill:none}} .a{{fill:red}}</style><rect id="s" class="a" width="90" height="90"/>{SMALL}', 1600),
        (f"<style>/* rect{{display:none}} */ @media print {{ rect {{ display: none }} }}</style>{SMALL}", 1600),
        (f'<rect x="2" y="2" width="70" height="70" style="fill:rgb(100%,100%,100%)"/>{TRIANGLE}', 600),
    ],
)
def test_what_is_rendered(body, area):
    shapes = read(body)
    assert [abs(shape.area) for shape in shapes.values()] == [pytest.approx(area, rel=0.005)]
    assert not shapes.problems


@pytest.mark.parametrize("cover", ['<rect width="100" height="100"/>', '<path d="M0 0H100V100H0Z"/>'])
def test_a_clip_of_the_whole_page_changes_nothing(cover):
    shapes = read(f'<clipPath id="c">{cover}</clipPath><g clip-path="url(#c)">{TRIANGLE}</g>')
    assert shapes["a"].points.tolist() == [[10, 10], [50, 10], [50, 40]] and not shapes.problems


def test_a_clip_shortens_a_stroke():
    stroke = read(f'{CLIP}<path d="M20 20H40V90" fill="none" stroke="red" clip-path="url(#c)"/>')["a"]
    assert (stroke.closed, stroke.points.tolist()) == (False, [[20, 20], [40, 20], [40, 50]])


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ('<mask id="c">' + SQUARE.format('fill="white"') + f"{SMALL}</mask>{MASKED}", "cannot be applied"),
        (
            f'<clipPath id="c" clipPathUnits="objectBoundingBox"><rect width=".5" height="1"/></clipPath>{CLIPPED}',
            "cannot",
        ),
        (SQUARE.format('style="clip-path:circle(30%)"'), "cannot be applied"),
        (SQUARE.format("") + '<circle cx="90" cy="50" r="9" fill="white"/>', "white piece"),
        (SQUARE.format('fill="none" stroke="black"') + '<circle cx="50" cy="50" r="9"/>', "frame"),
        (TRIANGLE + '<path d="M50 40V90" stroke="black"/>', "sticks out"),
        ('<circle cx="90" cy="50" r="30"/>', "off the page"),
        (TRIANGLE + "<text>fish</text>", "Text"),
        ('<path d="M10 10h40v30" stroke="red" marker-end="url(#m)"/>', "markers"),
    ],
)
def test_what_cannot_be_known_is_said(body, reason):
    assert reason in " ".join(read(body).doubts.values())


def test_a_clip_that_refers_to_itself():
    with pytest.raises(ValueError, match="refer to themselves"):
        read(f'<clipPath id="c">{CLIPPED}</clipPath>{CLIPPED}')
