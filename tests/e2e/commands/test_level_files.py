"""`clockwork level` and `clockwork path`, on files as people save them."""

import json
import math
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import jsonschema

from harness import ROOT, clockwork

MAP = "type octile\nheight 3\nwidth 4\nmap\n.@.T\n.G.W\nSS@.\n"
WKT = "POLYGON ((0 0, 3 0, 3 2, 0 2, 0 0),\n  (1 0, 2 0, 2 1, 1 1, 1 0))\n"
OBJ = ("# two rooms and a passage\nmtllib a.mtl\no floor\nv 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\n"
       "vn 0 1 0\nf 1//1 2//1 3//1 4//1\nv 0 0 1\nv 3 0 1\nv 3 0 2\nv 0 0 2 1\nf -1 -2 -3 -4\n"
       "v 2 0 0\nv 3 0 0\nv 2 0 1\nf 9/1/1 10/1/1 \\\n 6/1/1 11/1/1 # the second room\n")
SCEN = "version 1\n0\tmy map.map\t4\t3\t0.5\t0.5\t2.5\t0.5\t2.414\n0 m 4 3 0.5 0.5 3.5 2.5 0\n"
FULL = {
    "name": "<keep> & 'yard'", "description": "Every key",
    "mesh": {"vertices": [[0, 0, 0], [9, 0, 0], [9, 1, 9], [0, 1, 9]], "polygons": [[0, 1, 2, 3]],
             "inset": 0.3, "walls": [[0, 1], [[1, 1], [2, 2]], {"from": [3, 3], "to": [4, 3]}]},
    "doors": {"<gate>": {"from": [0, 4], "to": [9, 4], "open_when": "day"}},
    "links": {"jump": {"from": [1, 0, 1], "to": [8, 1, 8], "both_ways": True, "cost": 3,
                       "duration": 1}},
    "zones": {"description": "A note", "hall": [[0, 0], [3, 0], [3, 3], [0, 0]]},
    "lines": {"in": {"from": [0, 1], "to": [9, 1]}, "out": [[0, 8], [9, 8]]},
}
SAVINGS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "no last line end": lambda text: text.rstrip().encode(),
    "spaces and blank lines": lambda text: ("\n" + text.replace("\n", " \n") + "\n\n").encode(),
}


class LevelFiles(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, contents):
        if isinstance(contents, dict):
            contents = json.dumps(contents, indent=1)
        path = self.folder / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def lengths(self, level, *flags, scen=SCEN):
        result = json.loads(clockwork("path", level, self.write("q.scen", scen), "--json",
                                      *flags).stdout)
        self.assertEqual(list(result), ["lengths", "seconds", "build_seconds", "index_bytes"])
        return result["lengths"]

    def test_each_format_gives_the_same_paths_and_so_does_its_json(self):
        for name, text in ("a.map", MAP), ("a.WKT", WKT), ("a.obj", OBJ):
            with self.subTest(name):
                path = self.write(name, text)
                converted = clockwork("level", path).stdout
                self.assertEqual(json.loads(converted)["name"], "a")
                for level in path, self.write("a.json", converted):
                    near, walled_off = self.lengths(level)
                    self.assertAlmostEqual(near, 1 + math.sqrt(2))
                    self.assertIsNone(walled_off)
                self.assertGreater(self.lengths(path, "--radius", "0.4")[0], 3)
                self.assertIsNone(self.lengths(path, "--radius", "0.51")[0])

    def test_how_a_file_was_saved_makes_no_difference(self):
        for name, text in ("a.map", MAP), ("a.wkt", WKT), ("a.obj", OBJ):
            clean = clockwork("level", self.write(name, text)).stdout
            for how, save in SAVINGS.items():
                with self.subTest(name=name, how=how):
                    self.assertEqual(clockwork("level", self.write(name, save(text))).stdout, clean)
        level = self.write("a.map", MAP)
        for save in SAVINGS.values():
            self.assertEqual(self.lengths(level, scen=save(SCEN)), self.lengths(level))

    def test_wkt_as_other_tools_write_it(self):
        for text in (f"SRID=4326;{WKT.lower()}", f"GEOMETRYCOLLECTION (POLYGON EMPTY, {WKT})",
                     "MULTIPOLYGON Z (((0 0 5,1 0 5,1 1 5,2 1 5,2 0 5,3 0 5,3 2 5,0 2 5,0 0 5)))"):
            self.assertAlmostEqual(self.lengths(self.write("a.wkt", text))[0], 1 + math.sqrt(2))

    def test_the_json_is_canonical_and_fits_the_schema(self):
        schema = json.loads((ROOT / "proto/schema/level.json").read_text())
        jsonschema.validate(FULL, schema)
        text = clockwork("level", self.write("a.json", FULL)).stdout
        jsonschema.validate(json.loads(text), schema)
        self.assertEqual(json.loads(text)["format"], 1)
        self.assertNotIn("description", text)
        for same in text, dict(reversed(FULL.items())):
            self.assertEqual(clockwork("level", self.write("b.json", same)).stdout, text)
        clockwork("check", self.write("c.json", FULL), self.write("c.map", MAP))

    def test_the_first_format_opens(self):
        self.assertAlmostEqual(self.lengths(ROOT / "tests/fixtures/levels/format-1.json")[0],
                               1 + math.sqrt(2))

    def test_the_drawing_keeps_names_as_text(self):
        path = self.write("a.json", FULL)
        drawing = clockwork("level", path, "--format", "svg").stdout
        texts = {element.text for element in ElementTree.fromstring(drawing).iter()}
        self.assertLessEqual({FULL["name"], "<gate>", "jump", "hall", "in"}, texts)
        clockwork("level", path, "--output", self.folder / "a.svg")
        self.assertEqual((self.folder / "a.svg").read_text(), drawing)

    def test_a_refusal_has_the_place_and_the_cause(self):
        grid = {"name": "a", "grid": {"rows": ["..", ".."]}}
        square = "(0 0, 4 0, 4 4, 0 4, 0 0)"
        quad = "v 0 0 0\nv 4 0 0\nv 4 0 4\nv 0 0 4\n"
        far = {"from": [50, 0], "to": [50, 1]}
        for name, contents, wanted in (
                ("a.map", MAP.replace(".G.W", ".G."), ":6:1: error: the row has 3 cells"),
                ("a.map", MAP.replace(".G.W", ".G?W"), ":6:3: error: expected one of"),
                ("a.map", MAP.replace("height 3", "height 4"), "3 rows, but the height is 4"),
                ("a.map", "", "expected 'type'"),
                ("a.wkt", "POLYGON ((0 0, 4 4, 4 0, 0 4, 0 0))", "two edges cross at (2, 2)"),
                ("a.wkt", "POLYGON ((0 0, 4 0, 4 4))", ":1:10: error: the ring is not closed"),
                ("a.wkt", f"POLYGON ({square}, (5 5, 6 5, 6 6, 5 5))", "a hole lies outside"),
                ("a.wkt", f"MULTIPOLYGON (({square}), ((1 1, 2 1, 2 2, 1 1)))", "overlap at"),
                ("a.wkt", "LINESTRING (0 0, 1 1)", "expected POLYGON"),
                ("a.wkt", "POLYGON ((0 0, nan 0, 4 4, 0 0))", ":1:16: error: expected a number"),
                ("a.wkt", "POLYGON ((0 0, 2e5 0, 4 4, 0 0))", "at most 100000 m across"),
                ("a.obj", quad + "f 1 2 5\n", ":5:1: error: the index is past the last"),
                ("a.obj", quad + "f 1 2 3\nf 1 2 4\n", ":6:1: error: polygons 0 and 1"),
                ("a.obj", quad + "f 1 3 2 4\n", ":5:1: error: two edges cross at (2, 2)"),
                ("a.obj", quad + "v 1 0 1\nv 9 0 1\nv 9 0 2\nf 1 2 3 4\nf 5 6 7\n", "overlap"),
                ("a.obj", "v 2 0 4\nv 3 1 8\nv 2 1 5\nv 0 3 9\nv 52 3 12\nf 4 3 2 1\nf 3 4 5\n",
                 "more than once round a vertex"),
                ("a.obj", "v 0,5 0 0\n", ":1:3: error: expected a number with a decimal point"),
                ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "y must be up"),
                ("a.json", {"name": "a"}, "exactly one of"),
                ("a.json", {**grid, "wkt": WKT}, "exactly one of"),
                ("a.json", {"grid": grid["grid"]}, "missing key 'name'"),
                ("a.json", {**grid, "format": 2}, "this release reads up to 1"),
                ("a.json", {**grid, "door": {}}, "did you mean 'doors'"),
                ("a.json", {"name": "a", "grid": {"rows": ["##"]}}, "no floor"),
                ("a.json", {"name": "a", "grid": {"rows": ["█.", "."]}},
                 ":6:4: error: grid.rows[1]: the row has 1 cells, but the first has 2"),
                ("a.json", {**grid, "doors": {"d": {**far, "open_when": "f"}}},
                 "doors.d: the door from (50, 0) to (50, 1) does not touch the floor"),
                ("a.json", {**grid, "links": [far]}, "links[0].from: (50, 0) is 48 m from"),
                ("a.json", {**grid, "zones": {"z": [[0, 0], [1, 1], [1, 0], [0, 1]]}},
                 "zones.z: two edges cross at (0.5, 0.5)"),
                ("a.json", {**grid, "lines": {"l": [[0, 0], [1]]}}, "lines.l[1]: expected [x, z]"),
                ("a.json", {**grid, "zones": {str(i): [] for i in range(5000)}}, "limit is 4096")):
            with self.subTest(wanted):
                path = self.write(name, contents)
                self.assertIn(wanted, clockwork("level", path, status=2).stderr)
        refused = clockwork("path", self.write("a.map", MAP),
                            self.write("q.scen", SCEN + "0 m 4 3 1 x 2 2 1\n"), status=2)
        self.assertIn("q.scen:4:11: error: expected a number", refused.stderr)
