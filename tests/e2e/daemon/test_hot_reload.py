"""Brain files against requests: with serve --watch, and across restarts."""

import json
import shutil

from harness import Case, World, wait_for


def stride(length):
    return {"name": "stride", "define": {"stride": length}}


COUNTER = {"name": "counter", "include": ["stride"], "facts": {"total": 0},
           "think": {"every": 0}, "sensors": {"add": ["total += stride"]}}


class Files(Case):
    flags = ["--watch"]

    def setUp(self):
        self.files = self.folder()
        self.write("stride.json", stride(1), self.files)
        self.write("counter.json", COUNTER, self.files)
        self.write("s.json", {"clock": "manual", "brains": ["counter.json"],
                              "spawn": [{"brain": "counter", "ids": ["a"]}]}, self.files)
        self.start()

    def start(self):
        self.daemon = self.serve(self.files / "s.json", *self.flags, "--data", self.files / "data")
        self.counting = World(self.daemon.connect(), "default")

    def total_after_a_step(self):
        self.counting.step()
        return self.counting.facts("a")["total"]

    def save(self, name, content, message, rename=False):
        count = self.daemon.log().count(message)
        path = self.write(name + "~" * rename, content, self.files)
        path.rename(self.files / name)
        wait_for(lambda: self.daemon.log().count(message) > count)

    def put_stride(self, length):
        brain = {**COUNTER, "include": [], "define": {"stride": length}}
        self.counting.client.call("brain.put", brain=brain, worlds=["default"])

    def next_stride(self):
        before = self.counting.facts("a")["total"]
        return self.total_after_a_step() - before


class Watch(Files):
    def test_only_changed_content_reloads(self):
        self.counting.client.call("brain.patch", name="counter", worlds=["default"], patch=[
            {"op": "add", "path": "/facts/extra", "value": 0}])
        self.counting.set("a", extra=9)
        self.save("counter.json", COUNTER, "is unchanged")
        self.save("counter.json", "// tidied\n" + json.dumps(COUNTER, indent=2), "is unchanged")
        self.save("stride.json", "{", "not reloaded")
        self.save("stride.json", stride(1), "is unchanged", rename=True)
        self.assertEqual(self.counting.facts("a")["extra"], 9)
        for length in (2, 1):
            self.save("stride.json", stride(length), "reloaded the brain")
            self.assertEqual(self.next_stride(), length)

    def test_a_put_after_a_reload_survives_a_crash(self):
        self.save("stride.json", stride(2), "reloaded the brain")
        self.put_stride(3)
        self.daemon.kill()
        self.start()
        self.assertEqual(self.next_stride(), 3)

    def test_saving_in_place_or_by_rename_upgrades_live_agents(self):
        self.assertEqual(self.total_after_a_step(), 1)
        doubled = {**COUNTER, "sensors": {"add": ["total += 2 * stride"]}}
        self.save("counter.json", doubled, "reloaded the brain 'counter'")
        self.assertEqual(self.total_after_a_step(), 3)
        self.save("stride.json", stride(10), "reloaded the brain 'counter'", rename=True)
        self.assertEqual(self.total_after_a_step(), 23)

    def test_a_broken_brain_is_reported_and_changes_nothing(self):
        before = self.counting.hash()
        self.save("stride.json", '{"name": "stride",\n "define": }', "not reloaded")
        self.assertIn("stride.json:2:", self.daemon.log())
        self.assertEqual(self.counting.hash(), before)
        self.save("stride.json", stride(5), "reloaded the brain")
        self.assertEqual(self.total_after_a_step(), 5)

    def test_a_reload_survives_a_crash_and_watching_goes_on(self):
        self.save("stride.json", stride(7), "reloaded the brain")
        self.assertEqual(self.total_after_a_step(), 7)
        self.daemon.kill()
        self.start()
        self.assertEqual(self.total_after_a_step(), 14)
        self.save("stride.json", stride(100), "reloaded the brain")
        self.assertEqual(self.total_after_a_step(), 114)


class Restarts(Files):
    """The later of an edit and a request wins."""

    flags = []

    def test_a_put_outlives_its_scenarios_world(self):
        for length, end in [(5, "kill"), (6, "stop")]:
            self.put_stride(length)
            self.counting.call("world.delete")
            getattr(self.daemon, end)()
            self.files = shutil.copytree(self.files, self.folder() / "moved")
            self.start()
            self.assertEqual(self.next_stride(), length)

    def test_an_edit_while_the_daemon_is_down_wins(self):
        for length, end, delete in [(7, "kill", False), (8, "stop", False), (9, "kill", True)]:
            self.put_stride(100)
            if delete:
                self.counting.call("world.delete")
            getattr(self.daemon, end)()
            self.write("stride.json", stride(length), self.files)
            self.start()
            self.assertEqual(self.next_stride(), length)

    def test_an_unwatched_edit_loses_to_a_later_put_and_beats_an_earlier_one(self):
        self.write("stride.json", stride(2), self.files)
        self.put_stride(3)
        self.daemon.kill()
        self.start()
        self.assertEqual(self.next_stride(), 3)
        self.write("stride.json", stride(4), self.files)
        self.daemon.kill()
        self.start()
        self.assertEqual(self.next_stride(), 4)

    def test_a_file_that_joins_the_scenario_is_loaded(self):
        self.daemon.stop()
        self.write("new.json", {"name": "new"}, self.files)
        self.write("s.json", {"brains": ["counter.json", "new.json"]}, self.files)
        self.start()
        self.assertEqual(self.counting.spawn("new", "b"), ["b"])

    def test_a_broken_file_does_not_keep_a_recovered_world_from_starting(self):
        self.put_stride(3)
        self.daemon.stop()
        for content in ["{", stride(1)]:
            self.write("stride.json", content, self.files)
            self.start()
            self.assertEqual("stride.json:1:" in self.daemon.log(), content == "{")
            self.assertEqual(self.next_stride(), 3)
            self.daemon.stop()

    def test_two_files_with_brains_of_one_name_keep_to_their_own_worlds(self):
        other = self.folder()
        self.write("counter.json", COUNTER, other)
        self.flags = [self.write("s.json", {
            "world": "other", "clock": "manual", "brains": ["counter.json"],
            "spawn": [{"brain": "counter", "ids": ["a"]}]}, other)]
        for length in (20, 20, 30):
            self.daemon.stop()
            self.write("stride.json", stride(length), other)
            self.start()
            self.assertEqual(self.next_stride(), 1)
            self.counting.name = "other"
            self.assertEqual(self.next_stride(), length)
