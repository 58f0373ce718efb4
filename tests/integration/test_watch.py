"""`watch`, with real saves."""
import os
import pty
import threading

from measuring import Measuring
from repository import InRepository, kernel, project
from support import needs, wait_until

END_OF_ANSWER = "Waiting for a save"
CLEAR_SCREEN = "\x1b[2J"


class Watch:
    def __init__(self, test, *words, on_terminal=False):
        self.unread = b""
        reader, writer = pty.openpty() if on_terminal else os.pipe()
        test.addCleanup(os.close, reader)
        self.process = test.start("watch", *words, output=writer, TERM="xterm", NO_COLOR="1")
        os.close(writer)
        threading.Thread(target=self.read_all, args=[reader], daemon=True).start()

    def read_all(self, reader):
        try:
            while piece := os.read(reader, 65536):
                self.unread += piece
        except OSError:
            pass  # how a terminal ends

    def answer(self):
        wait_until(lambda: END_OF_ANSWER.encode() in self.unread or self.process.poll() is not None)
        answer, _, self.unread = self.unread.partition(END_OF_ANSWER.encode())
        return answer.decode()


@needs("dotnet")
class Saves(InRepository):
    def test_each_save_is_compared_with_the_last_that_built(self):
        watch = Watch(self, "Kernel.Scale")
        self.assertRegex(watch.answer(), r"all\[i\] \*= by;")
        self.write("Lib/Kernel.cs", kernel() + "broken")
        self.assertRegex(watch.answer(), r"(?s)Edit 1: Lib/Kernel\.cs.*error CS")
        # As editors save.
        self.write("Lib/Kernel.cs~", kernel("/"))
        (self.repository / "Lib/Kernel.cs~").replace(self.repository / "Lib/Kernel.cs")
        slower = watch.answer()
        self.assertRegex(slower, r"(?s)\+ +div.*error +division.*Estimate")
        self.assertNotIn(CLEAR_SCREEN, slower)
        self.write("Lib/New/Other.cs", kernel(name="Other"))
        self.assertIn("no change in the code", watch.answer())
        self.check_ctrl_c(watch.process)
        self.assertEqual(self.git("status", "--porcelain", "--ignored"), " M Lib/Kernel.cs\n?? Lib/New/\n")

    def test_against_a_ref_the_base_stays_and_a_terminal_is_redrawn(self):
        self.write("Lib/Kernel.cs", "#if !MULTIPLIES\n" + kernel("/") + "#else\n" + kernel() + "#endif")
        watch = Watch(self, "Kernel.Scale", "--against", "main", on_terminal=True)
        self.assertRegex(watch.answer(), "error +division")
        self.edit("Lib/Kernel.cs", "#endif", "#endif // saved")
        again = watch.answer()
        self.assertIn(CLEAR_SCREEN, again)
        self.assertRegex(again, "error +division")
        self.write("Lib/Lib.csproj", project("<DefineConstants>MULTIPLIES</DefineConstants>"))
        self.assertRegex(watch.answer(), r"(?s)^(?!.*division).*all\[i\] \*= by;")

    def test_an_unknown_method_or_ref_ends_it(self):
        self.assertIn("the nearest is Kernel.Scale", self.refusal_of("watch", "Kernel.Scael"))
        self.assertIn("the nearest is main", self.refusal_of("watch", "Kernel.Scale", "--against", "mian"))


@needs("dotnet")
class Measured(Measuring):
    def test_the_benchmarks_that_reach_an_edit_are_timed(self):
        watch = Watch(self, "Changed.Digest", "--measure", "--bench-filter", "*.Digest(Size: 2000)")
        watch.answer()
        self.edit("Lib/Lib.cs", "int rounds = size;", "int rounds = 8 * size;")
        self.assertRegex(watch.answer(), r"error +measured-time +Gated\.Sizes\.Digest")
        self.edit("Lib/Lib.cs", "int rounds = 8 * size;", "int rounds = size;")
        self.assertRegex(watch.answer(), "better +measured-time")
