import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

import shapematch as sm

XY = [[1.5, 2.25], [1234.5, -4.0], [5.125, 6.0]]
PLAIN = "1.5,2.25\n1234.5,-4\n5.125,6\n"
LONG = "{},{},x,y\n" + "".join(f"{name},{k},{k}.5,{3 * k * k}\n" for name in "ba" for k in (1, 2, 3))


@pytest.fixture
def table(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return tmp_path / "t.csv"

    return write


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeffX,Y\r\n" + PLAIN.replace("\n", "\r\n") + "\r\n,\r\n",
        "x,y\r" + PLAIN.replace("\n", "\r"),
        "# made by NumPy\n# y x\n2.25e+00 1.5e+00\n-4 1234.5\n6 5.125\n",
        "   1.5 \t 2.25\n1234.5   -4\n\n# a remark\n 5.125   6  \n",
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", ", "),
        "1,5 2,25\n1234,5 -4\n5,125 6\n",
        "sep=;\nx;y\n1,5;2,25\n1.234,5;−4\n5,125;6\n",
        'x,y,\n"1.5",2.25,\n"1,234.5",(4),\n5.125,6,\n',
        "Wings,\n,\n" + PLAIN,
        "Exported:,2024\nRows:,3\n\nx,y\nmm,mm\n" + PLAIN + "Source: the lab\n",
        "x,y\n(mm),\n" + PLAIN,
        "y (mm)  x (mm)\n2.25 1.5\n-4 1234.5\n6 5.125\n",
        "mag,posY,posX\n9,2.25,1.5\n8,-4,1234.5\n4,6,5.125\n",
        "x_err,y_err,x,y,z\n1,1,1.5,2.25,\n1,1,1234.5,-4,\n1,1,5.125,6,\n",
        "centroid-0,centroid-1\n2.25,1.5\n-4,1234.5\n6,5.125\n",
        "u,v\n" + PLAIN,
        "x1,x2\n" + PLAIN,
        "x\ty\n1.5\t\t2.25\n1234.5\t-4\n5.125\t\t6\n",
        "latitude_of_well,depth (text),longitude_of_well\n2.25,a,1.5\n-4,a,1234.5\n6,a,5.125\n",
        "3\n" + PLAIN,
        "NACA 2412\n" + PLAIN.replace(",", " "),
    ],
)
def test_spellings_of_one_table(table, text):
    points = sm.read(table(text))
    assert (points.points.tolist(), points.ids, points.name) == (XY, None, "t")


@pytest.mark.parametrize(
    ("header", "ids"),
    [
        ("id,x,y\n", (7, 3, 90)),
        ("ID,a,b\n", (7, 3, 90)),
        ("name,x,y\n", ("007", "NA", "=1+1")),
        ("star,x,y\n", ("Vega", "#2", "α Cen")),
        (",x,y\n", (0, 1, 2)),
        (",0,1\n", (0, 1, 2)),
        ('"x","y"\n', (1, 2, 3)),
        ("", (1, 2, 3)),
        ("", ("a", "b", "c")),
    ],
)
def test_ids_come_through_and_are_not_coordinates(table, header, ids):
    points = sm.read(table(header + "".join(f"{k},{row}\n" for k, row in zip(ids, PLAIN.split(), strict=True))))
    assert (points.points.tolist(), points.ids) == (XY, ids)


def test_imagej_results_with_a_summary(table):
    rows = [f"{k + 1},a.tif,20,{x},{y},3,4,1" for k, (x, y) in enumerate(XY)]
    rows += [f"{k},{word},1,2,3,4,5,6" for k, word in enumerate(["Mean", "SD", "Min", "Max"], 4)]
    points = sm.read(table("\n".join([" ,Label,Area,X,Y,XM,YM,Slice", *rows])))
    assert (points.points.tolist(), points.ids, points.y_down) == (XY, (1, 2, 3), True)


def test_an_empty_column_shifts_no_other(table):
    text = " \tArea\tX\tY\tSlice\n" + "".join(f"{k}\t20\t{x}\t{y}\t\n" for k, (x, y) in enumerate(XY))
    assert sm.read(table(text)).points.tolist() == XY


def test_totals_and_quoted_line_breaks(table):
    points = sm.read(table('id,x,y\n"a\nb",1,2\nc,3,4\nd,5,7\nTotal,9,13\n'))
    assert points.ids == ("a\nb", "c", "d")


@pytest.mark.parametrize("text", ["z,y,x\n3,2,1\n6,5,4.5\n", "1 2 3\n4.5 5 6\n"])
def test_three_dimensions(table, text):
    assert sm.read(table(text)).points.tolist() == [[1, 2, 3], [4.5, 5, 6]]


@pytest.mark.parametrize(
    "text",
    [LONG.format(*names) for names in [("specimen", "landmark"), ("wing", "id"), ("id", "point"), ("a", "b")]]
    + [LONG.partition("\n")[2], "name,x1,y1,x2,y2,x3,y3\nb,0,0,0,0,0,0\na,1.5,3,2.5,12,3.5,27\n"],
)
def test_many_specimens(table, text):
    shapes = sm.read_all(table(text))
    assert list(shapes) == ["b", "a"]
    assert (shapes["a"].points.tolist(), shapes["a"].ids) == ([[1.5, 3], [2.5, 12], [3.5, 27]], (1, 2, 3))
    with pytest.raises(ValueError, match=r"2 shapes.*read_all"):
        sm.read(table(text))


def test_interleaved_specimens_and_a_missing_landmark(table):
    with pytest.warns(UserWarning, match="a: Missing landmarks: 2"):
        shapes = sm.read_all(table("specimen,lm,x,y\na,1,0,1\nb,1,2,3\na,2,NA,NA\nb,2,4,5\na,3,6,7\nb,3,8,9"))
    assert (shapes["a"].ids, shapes["b"].ids) == ((1, 3), (1, 2, 3))


def test_numbered_specimens_under_any_heading(table):
    rows = "".join(f"{k // 4},{k}.5,2\n" for k in range(8))
    assert list(sm.read_all(table("wing,x,y\n" + rows))) == ["0", "1"]


@pytest.mark.parametrize("heading", ["name", "specimen", "group"])
@pytest.mark.parametrize("row", [0, 3])
def test_a_mistyped_name_merges_no_specimens_and_is_said(table, heading, row):
    names = ["LEAF" if k == row else "leaf" for k in range(8)] + 8 * ["oak"]
    text = f"{heading},x,y\n" + "".join(f"{name},{k}.5,{k * k % 7}.25\n" for k, name in enumerate(names))
    with pytest.warns(match="unlike the rest in its name"):
        shapes = sm.read_all(table(text))
    assert {name: len(shape) for name, shape in shapes.items()} == {"leaf": 7, "LEAF": 1, "oak": 8}


def test_a_few_odd_labels_do_not_split_one_shape(table):
    kinds = [{4: "galaxy", 9: "nebula"}.get(k, "star") for k in range(16)]
    text = "kind,x,y\n" + "".join(f"{kind},{k}.5,{k * k % 7}.25\n" for k, kind in enumerate(kinds))
    assert len(sm.read(table(text))) == 16


def test_a_category_does_not_split_a_table(table):
    rows = "".join(f"{k},{'AB'[k > 3]},{k}.5,2\n" for k in range(8))
    assert len(sm.read(table("id,type,x,y\n" + rows))) == 8


@pytest.mark.parametrize(
    ("text", "options", "first"),
    [
        ("a,b,c\n1.5,2.5,3.5\n4.5,5.5,6.5", {"columns": ["C", "a"]}, [3.5, 1.5]),
        ("7,1.5,2.5\n3,4.5,5.5\n9,1.5,0.5", {"columns": [1, 2]}, [1.5, 2.5]),
        ("x,mag\n1.5,2.5\n4.5,5.5", {"columns": [0, 1]}, [1.5, 2.5]),
        ("x,y,x,y\n1,2,3,4\n5,6,7,8", {"columns": [2, 3]}, [3, 4]),
        ("old_x,old_y,new_x,new_y\n1,2,3,4", {"columns": ["new_x", "new_y"]}, [3, 4]),
        ("x;y\n1,234;5\n7;8", {"decimal": ","}, [1.234, 5]),
        ("x;y\n1.234;5\n7;8", {"decimal": ","}, [1234, 5]),
        ("0,1\n2.5,3.5\n4.5,5.5", {"header": True}, [2.5, 3.5]),
        ("0,1\n2.5,3.5\n4.5,5.5", {"header": False}, [0, 1]),
        ("1.5,2.5,3.5,4.5,5.5,6.5", {"wide": "xxyy"}, [1.5, 4.5]),
        ("id,x,y\n1,5,6\n2,7,8\n1,9,1\n2,3,4", {"by": False}, [5, 6]),
        ("landmark,x,y\n1,5,6\n2,7,8\n1,9,1\n2,3,4", {"by": False}, [5, 6]),
        ("specimen,frame,x,y\na,1,5,6\na,2,7,8\nb,1,9,1\nb,2,3,4", {"by": "frame"}, [5, 6]),
    ],
)
def test_an_ambiguity_names_the_argument_that_settles_it(table, text, options, first):
    with pytest.raises(ValueError, match=f"{next(iter(options))}="):
        sm.read_all(table(text))
    assert next(iter(sm.read_all(table(text), **options).values())).points[0].tolist() == first


@pytest.mark.parametrize("header", ["", "x,y\n"])
@pytest.mark.parametrize("row", [0, 1, 3])
@pytest.mark.parametrize("line", ["1.5,", ",1.5", "nan,2", "2,inf", "#DIV/0!,2", "about 3,2", "1,234.5,2", "NaN,NaN"])
def test_a_bad_line_is_named(table, header, row, line):
    lines = PLAIN.split()
    lines.insert(row, line)
    with pytest.raises(ValueError, match=rf"t\.csv: Line {row + 1 + bool(header)} "):
        sm.read(table(header + "\n".join(lines)))


def test_an_open_quote_swallows_no_rows(table):
    with pytest.raises(ValueError, match="quote"):
        sm.read(table('x,y,note\n1,2,a\n3,4,"b\n5,6,c\n'))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(table, encoding):
    assert sm.read(table("id,x,y\né,1,2\nñ,3,4", encoding)).ids == ("é", "ñ")


def test_another_code_page_can_be_named(table):
    assert sm.read(table("id,x,y\nж,1,2\nю,3,4", "cp1251"), encoding="cp1251").ids == ("ж", "ю")


@pytest.mark.parametrize(
    "change",
    [
        lambda lines: lines,
        lambda lines: [*lines[:300], "# a remark, with, several, commas", *lines[300:]],
        lambda lines: [*lines, "Total,1,2"],
        lambda lines: [*lines, "", "Measured by Zoë"],
        lambda lines: [line.replace(",", " ") for line in ["A long title of many words", *lines]],
        lambda lines: [line.replace(",", ";").replace(".", ",") for line in lines],
        lambda lines: [f"{line}," for line in lines],
    ],
)
@pytest.mark.filterwarnings("ignore::shapematch.io.reading.ReadWarning")
def test_long_tables_follow_the_same_rules(table, change):
    xy = np.random.default_rng(0).normal(size=(400, 2)).round(6).tolist()
    lines = ["name,x,y", *(f"{k:04},{x},{y}" for k, (x, y) in enumerate(xy))]
    points = sm.read(table("\n".join(change(lines))))
    assert (points.points.tolist(), points.ids) == (xy, tuple(f"{k:04}" for k in range(400)))
    lines[350] = "a,1,2,3"
    with pytest.raises(ValueError, match="Line 351 has 4 values"):
        sm.read(table("\n".join(lines)))


BLOCK = ["0.5,0.5", "1.5,0.5", "1.5,2.5"]


@pytest.mark.parametrize(
    ("text", "argument", "sizes"),
    [
        ("\n".join([*BLOCK, "", *BLOCK, "2,2"]), "by='blocks'", [3, 4]),
        ("\n".join(["x,y", *BLOCK, "# next", *BLOCK, "", *BLOCK]), "by='blocks'", [3, 3, 3]),
        ("\n".join([*BLOCK, "", *BLOCK]), "by=False", [6]),
        ("name,x,y\n" + "\n".join(f"{n},{xy}" for n, xy in zip("abcabc", BLOCK * 2, strict=True)), "by=False", [6]),
        (
            "specimen,side,lm,x,y\n" + "".join(f"{s},{t},{k},{k}.5,2\n" for s in "ab" for t in "LR" for k in (1, 2, 3)),
            "by=['specimen', 'side']",
            [3] * 4,
        ),
        (" ,X,Y,Slice\n" + "".join(f"{k + 1},{k}.5,2,{k // 3 + 1}\n" for k in range(6)), "by=['Slice']", [3, 3]),
        ("nose_x,nose_y,tail_x,tail_y\n1,2,3,4\n5,6,7,9\n2,2,1,1", "wide='xyxy'", [2, 2, 2]),
        ("nose_x,nose_y,tail_x,tail_y\n1,2,3,4\n5,6,7,9\n2,2,1,1", "columns=['tail_x', 'tail_y']", [3]),
        ("3 2\n0.5 0.5\n1.5 0.5\n1.5 2.5", "header=True", [3]),
    ],
)
def test_advice_can_be_followed_word_for_word(table, text, argument, sizes):
    with pytest.raises(ValueError, match=re.escape(argument)):
        sm.read_all(table(text))
    assert list(map(len, sm.read_all(table(text), **eval(f"dict({argument})")).values())) == sizes


@pytest.mark.parametrize("between", ["u,v", "wing_b"])
def test_two_tables_are_not_one(table, between):
    with pytest.raises(ValueError, match="not one table"):
        sm.read_all(table(f"{PLAIN}{between}\n{PLAIN}"))


def test_errors_are_not_coordinates_even_when_alone(table):
    with pytest.raises(ValueError, match="not clear"):
        sm.read(table("u,v,x_err,y_err\n1.5,2.5,0.1,0.2\n3.5,1.5,0.3,0.1"))


@pytest.mark.parametrize(
    ("header", "first", "spherical"),
    [
        ("DEdeg,RAdeg", [20.5, 10.5], True),
        ("RA (h),Dec", [157.5, 20.5], True),
        ("ALPHA_J2000,DELTA_J2000", [10.5, 20.5], True),
        ("Northing,Easting", [20.5, 10.5], False),
    ],
)
def test_angles_are_spherical_with_the_longitude_first(table, header, first, spherical):
    points = sm.read(table(f"{header}\n10.5,20.5\n11.5,22.5"))
    assert (points.points[0].tolist(), points.spherical, points.y_down) == (first, spherical, None)


def test_rows_as_a_contour(table):
    assert sm.read(table(PLAIN), kind="contour").closed
    assert not sm.read(table(PLAIN), closed=False).closed
    with pytest.raises(ValueError, match="kind must be"):
        sm.read(table(PLAIN), kind="outline")


def test_workbooks(tmp_path):
    file = tmp_path / "book.xlsx"
    with pd.ExcelWriter(file) as book:
        pd.DataFrame({"About": ["Two wings"]}).to_excel(book, sheet_name="notes", index=False)
        for name in ("left", "right"):
            pd.DataFrame(XY, columns=["x", "y"]).to_excel(book, sheet_name=name, startrow=2, startcol=1)
    assert list(sm.read_all(file)) == ["left", "right"]
    assert sm.read(file, sheet="right").points.tolist() == XY
    with pytest.raises(ValueError, match="sheet="):
        sm.read(file)


def test_a_sparse_sheet_counts_its_empty_cells(tmp_path, monkeypatch):
    monkeypatch.setattr("shapematch.io.tables.layout.MAX_SHEET_CELLS", 1000)
    book = openpyxl.Workbook()
    book.active["A1000000"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match="at most 1,000 cells"):
        sm.read(tmp_path / "a.xlsx")


def test_public_tables(data):
    frames = sm.read_all(data / "cmu_house" / "house.csv")
    truth = np.loadtxt(data / "cmu_house" / "house.csv", delimiter=",", skiprows=1)
    assert len(frames) == 111
    assert np.array_equal(np.concatenate(list(frames.values())), truth[:, 2:])
    assert sm.read(data / "stars" / "bsc5.csv").points[0].tolist() == [1.29125, 45.22917]
    hands = sm.read_all(data / "hands" / "hands.csv", kind="contour", wide="xxyy")
    assert [len(hand) for hand in hands.values()] == [56] * 40


def test_a_right_ascension_that_may_be_in_hours_is_asked_about(tmp_path):
    stars = np.random.default_rng(0).uniform((150, 20), (153, 23), (12, 2))

    def read(heading, unit):
        np.savetxt(tmp_path / "stars.csv", stars / (unit, 1), delimiter=",", header=f"{heading},dec", comments="")
        return sm.read(tmp_path / "stars.csv").points

    with pytest.raises(ValueError, match="may be in hours"):
        read("ra", 15)
    np.testing.assert_allclose(read("ra (h)", 15), stars)
    np.testing.assert_allclose(read("ra (deg)", 15), stars / (15, 1))
    np.testing.assert_allclose(read("ra", 1), stars)


FIVE = [[1.5, 2], [3, 4.5], [5, 1], [7, 7], [2, 9]]


def five(header, row, last="", repeats=1):
    return header + "\n" + "".join(row.format(k, *xy) + "\n" for k, xy in enumerate(FIVE * repeats, 1)) + last


@pytest.mark.parametrize("repeats", [1, 60])
@pytest.mark.parametrize(
    ("header", "row", "last"),
    [
        ("x,y,name", "{1},{2},p{0}", "18.5,23.5,Total"),
        ("x,y", "{1},{2}", "18.5,23.5,TOTAL:"),
        ("n,name,x,y", "{0},p{0},{1},{2}", "6,Total,18.5,23.5"),
        ("id,x,y", "{0},{1},{2}", "Total (n=5),18.5,23.5"),
        ("id,x,y", "{0},{1},{2}", "Sum,18.5,23.5\nAvg.,3.7,4.7\nSD,2.3,3.3"),
        ("id x y", "{0} {1} {2}", "Grand Total 18.5 23.5"),
        ("specimen,lm,x,y", "a,{0},{1},{2}", "Total,,18.5,23.5"),
    ],
)
def test_totals_are_left_out_and_named(table, header, row, last, repeats):
    with pytest.warns(UserWarning, match=f"totals: {5 * repeats + 2}"):
        assert sm.read(table(five(header, row, last, repeats))).points.tolist() == FIVE * repeats


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (five("x,y", "{1},{2}", "18.5,23.5"), "sum"),
        (five("id,x,y", "{0},{1},{2}", "Mittel,3.7,4.7"), "unlike the rest"),
        (five("x,y", "{1},{2}", "-999,-999"), "-999"),
        (five("x,y", "{1},{2}", "-1,-1"), "-1 in both"),
        (five("Star name Dec RA", "s{0} {1} {2}"), "headings"),
        (five("gaze_0_x,gaze_0_y,x_0,x_1,y_0,y_1", "{1},{2},{1},{2},{2},{1}"), "several kinds"),
    ],
)
def test_a_row_or_column_in_doubt_is_kept_and_said(table, text, reason):
    with pytest.warns(UserWarning, match=reason):
        shapes = sm.read_all(table(text))
    assert shapes.doubts and not shapes.left_out


def test_names_that_could_be_statistics_are_points(table):
    assert sm.read(table("name,x,y\nAnn,1,2\nBob,3,5\nMin,4,4\nMax,7,1")).ids == ("Ann", "Bob", "Min", "Max")


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("ra_hours,dec_deg\n10.5,20.5", [157.5, 20.5]),
        ("RA_hr,Dec\n10.5,20.5", [157.5, 20.5]),
        ("rarad,decrad\n1.5,0.5", np.degrees([1.5, 0.5])),
        ("x,y,z_mm\n1.5,2.5,3.5", [1.5, 2.5, 3.5]),
        ("cy,cx\n1.5,2.5", [2.5, 1.5]),
    ],
)
def test_each_axis_may_have_a_unit_of_its_own(table, text, first):
    assert sm.read(table(text)).points[0] == pytest.approx(first)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("RAJ2000,DEJ2000\n11.06,61.75\n11.9,53.69\n13.79,49.31", "may be in hours"),
        ("ra,dec\nh,deg\n10.5,20.5\n12.5,21.5", "may be in hours"),
        ("RA (h)  Dec (deg)\n10.5 20.5\n12.5 21.5", "may be in hours"),
        ("ra_h,ra_m,ra_s,dec_d,dec_m,dec_s\n5,55,10.3,7,24,25\n5,14,32.3,8,12,6", "minutes"),
        ("lat_deg,lat_min,lon_deg,lon_min\n50,30.5,10,15.5\n51,2.5,11,45.5", "minutes"),
        ("lat,ns,lon,ew\n50.5,N,1.5,W\n51.5,N,0.5,E", "hemisphere"),
        ("pm_ra,pm_dec\n1.5,2.5\n3.5,4.5", "not clear"),
        ("lm,x1,y1,x2,y2,x3,y3\n1,1,2,3,4,5,6\n2,7,8,9,1,2,3", "not clear"),
    ],
)
def test_what_only_looks_like_coordinates_is_asked_about(table, text, message):
    with pytest.raises(ValueError, match=message):
        sm.read_all(table(text))


@pytest.mark.parametrize("rows", [5, 50_000])
@pytest.mark.parametrize("before", [0, 500])
def test_an_open_quote_is_named_however_much_it_would_swallow(before, rows):
    with pytest.raises(ValueError, match="quote is never closed"):
        sm.read_all({"t.csv": ("x,y\n" + "3,4\n" * before + '"1,2\n' + "3,4\n" * rows).encode()})
