"""What the views of notebooks 6 and 7 show."""

from shapematch.widgets.point_patterns import StarFinder
from shapematch.widgets.rigidity import Messages


def test_messages_put_the_row_maxima_right():
    view = Messages().set(jitter=0, step=6)
    assert len(view.figure.data[-2].x) == 7 and len(view.figure.data[-1].x) == 0


def test_clicked_stars_are_found():
    view = StarFinder().set(spurious=0, jitter=0.1)
    view.controls["clear"].click()
    with view.changing():
        for star in (3, 14, 15, 92, 65, 35, 89, 79, 3):
            view.clicked({"name": "stars"}, star)
    assert view.note.endswith("7 of your 7 stars.")
