"""serve --watch: live agents follow their brain files."""

from harness import Case, World, wait_for


def stride(length):
    return {"name": "stride", "define": {"stride": length}}


COUNTER = {"name": "counter", "include": ["stride"], "facts": {"total": 0},
           "think": {"every": 0}, "sensors": {"add": ["total += stride"]}}


class Watch(Case):
    def setUp(self):
        self.files = self.folder()
        self.write("stride.json", stride(1), self.files)
        self.write("counter.json", COUNTER, self.files)
        self.write("s.json", {"clock": "manual", "brains": ["counter.json"],
                              "spawn": [{"brain": "counter", "ids": ["a"]}]}, self.files)
        self.start()

    def start(self):
        self.daemon = self.serve(self.files / "s.json", "--watch", "--data", self.files / "data")
        self.counting = World(self.daemon.connect(), "default")

    def total_after_a_step(self):
        self.counting.step()
        return self.counting.facts("a")["total"]

    def save(self, name, content, message, rename=False):
        count = self.daemon.log().count(message)
        path = self.write(name + "~" * rename, content, self.files)
        path.rename(self.files / name)
        wait_for(lambda: self.daemon.log().count(message) > count)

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
