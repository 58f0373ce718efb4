"""The HTML report in real Chromium, and its main path in Firefox too."""
import re

from browsers import CONTROL, ENTER, PAGE_DOWN, TAB, Firefox
from pages import IN_VIEW, PAIRS, PROFILES, ChromiumPage, Page, long_method
from support import FIXTURES, JITGATE, jit_method, needs, run

HOSTILE = "Evil:</script><img src=x onerror=document.title='hit'><!--data-->/*scripts*/(int)"
LONG_CALLEE = ("System.Collections.Generic.Dictionary`2[System.Collections.Generic.KeyValuePair`2[System.String,"
               "System.Text.Json.JsonElement],System.Text.Json.Nodes.JsonNode]:FindValue(System.__Canon):byref:this")


@needs("firefox-esr")
class InFirefox(Page):
    def test_the_main_path(self):
        self.browser = Firefox(self.cleanups, self.folder / "profile")
        self.follow_the_main_path()


class InChromium(ChromiumPage):
    def test_the_main_path(self):
        self.follow_the_main_path()

    def test_narrowing_by_severity_rule_and_direction(self):
        self.open(*PAIRS)
        errors = int(re.match(r"\d+", self.browser.texts("#headline")[0])[0])
        self.choose("#severity", "error")
        self.assertEqual(self.browser.texts(".finding strong"), ["error"] * errors)
        self.choose("#rule", "division")
        self.assertEqual(self.browser.texts(".finding .rule"), ["division"] * 2)
        self.choose("#severity", "")
        self.choose("#rule", "")
        self.choose("#direction", "improvement")
        self.assertEqual(set(self.browser.texts(".finding strong")), {"better"})
        self.browser.click("main > .more:last-child")
        self.browser.click("td.error .count")
        self.assertEqual(set(self.browser.texts(".finding strong")), {"error"})

    def test_a_severity_or_a_rule_can_be_typed(self):
        for word, selector in (("error", ".finding strong"), ("call", ".finding .rule")):
            self.open(*PAIRS)
            self.browser.press("/" + word)
            self.assertEqual(set(self.browser.texts(selector)), {word})
        self.open(*PAIRS)
        self.browser.press("/vdivsd")
        self.assertEqual(self.browser.texts(".finding"), [])
        self.browser.click("#in-code")
        self.assertIn("DivideInsteadOfMultiply", self.browser.texts(".finding .subject")[0])

    def test_search_finds_what_was_left_out_and_says_how_to_get_it(self):
        def listing(*extra):
            return "".join(jit_method(f"Lib.Many:M{number}x(int)", "IG02:", "add ebx, [r12]", *extra, "add r12, 4",
                                      "dec r13d", "jne IG02", "ret") for number in range(1000))
        files = self.files(listing(), listing("div r9d"))
        self.open(*files)
        self.browser.press("/m999x")
        self.assertIn("code left out", self.browser.texts(".finding")[0])
        self.browser.click(".finding")
        self.assertIn("div", self.browser.texts(".card .excerpt")[0])
        option, pattern = self.browser.texts(".notice pre")[0].split(" ", 1)
        address = self.browser.value("location.hash")
        self.browser.open(self.write(*files, option, pattern.strip("'"), name="filtered") + address)
        self.assertIn("div", self.browser.texts(".target .diff .text")[0])

    def test_each_finding_has_its_own_link_which_outlives_a_rerun(self):
        self.open_long()
        links = self.browser.value(
            "all('.finding').filter(card => card.querySelector('.rule').textContent === 'division').map(a => a.hash)")
        self.assertEqual(len(set(links)), 2)
        before = jit_method("Lib.A:First()", "IG02:", "add ebx, [r12]", "add r12, 4", "dec r13d", "jne IG02", "ret")
        rerun = self.write(*self.files(before + long_method([], ["div r9d"]),
                                       before.replace("dec ", "div r9d\n       dec ") + long_method(["div r9d"], [])))
        for address, side in zip(links, ("diff", "base")):
            self.browser.open(rerun + address)
            self.assertEqual(self.browser.texts("h1"), ["Long.Run(int)"])
            self.assertEqual(self.browser.texts(".target .text"), self.browser.texts(f".target .{side} .text"))
            self.assertEqual(self.browser.texts(".target .text"), ["div      r9d"])
        self.browser.open(rerun + "#f/0")
        self.assertIn("no such finding", self.browser.texts(".notice")[0])

    def test_back_and_reload_keep_the_scroll_folds_search_and_theme(self):
        self.open_long()
        self.browser.press("t/long" + ENTER)
        self.browser.click(".fold")
        self.browser.click(".card summary")
        self.browser.press(PAGE_DOWN)

        def state():
            return [self.scroll(), self.browser.texts(".fold"), self.browser.texts("details[open] summary"),
                    self.browser.value("[one('#search').value, document.documentElement.className]")]
        before = state()
        self.assertGreater(before[0], 0)
        self.assertEqual(before[3], ["long", "dark"])
        self.browser.press("o")
        self.browser.send("Back")
        self.assertEqual(state(), before)
        self.browser.send("Refresh")
        self.assertEqual(state(), before)

    def test_one_side_copies_as_clean_text(self):
        self.open(*PROFILES)
        self.browser.press("j")
        self.browser.drag(".cell.base.in-loop .text", ".row:has(.cell.base.in-loop .jump) .cell.diff .text")
        self.assertNotRegex(self.browser.value("getSelection().toString()"), r"76\.9|r15|renamed|Estimate")
        self.browser.press_together(CONTROL, "c")
        lines = self.browser.value("navigator.clipboard.readText()").splitlines()
        self.assertEqual([line[7:].split()[0] for line in lines], ["movzx", "xor", "imul", "inc", "cmp", "jl"])
        self.browser.click(".columns > :last-child .copy")
        whole = self.browser.value("navigator.clipboard.readText()")
        self.assertRegex(whole, r"(?s)^ +push +rbp\n.*\n22: +movzx +esi.*ret\n$")

    def test_every_jump_has_an_arrow_and_can_be_followed(self):
        self.open_long()
        self.browser.press("je")
        self.assertEqual(len(self.browser.texts(".jump")), 28)
        self.assertEqual(len(self.browser.texts(".arrows path")), 28)
        self.open_long()
        self.browser.press("j")
        self.browser.click(".fold")
        self.browser.click(".cell.base .jump")
        self.assertEqual(self.browser.texts(".target .label"), ["IG09:", "IG09:"])
        self.assertTrue(self.browser.value(f"all('.target').every({IN_VIEW})"))

    def test_the_keyboard_reaches_the_first_finding_scrolls_and_steps_on(self):
        self.open(*PAIRS)
        first, second = self.browser.value("all('.finding').slice(0, 2).map(card => card.hash)")
        self.browser.press(TAB + ENTER)
        self.assertEqual(self.browser.value("location.hash"), first)
        self.browser.press("j")
        self.assertEqual(self.browser.value("location.hash"), second)
        self.browser.press("k")
        self.assertEqual(self.browser.value("location.hash"), first)
        self.open_long()
        self.browser.press("jn")
        self.assertEqual(self.browser.texts(".target .base .text"), ["div      r9d"])
        self.browser.press("ep")
        before = self.scroll()
        self.browser.press(PAGE_DOWN)
        self.assertGreater(self.scroll(), before + 300)

    def test_the_proof_can_be_read_at_both_widths(self):
        page = self.write(*self.files(long_method([], []), long_method([], [f"call [{LONG_CALLEE}]"])))
        for width in (1280, 760):
            self.browser.resize(width, 720)
            self.browser.open(page)
            self.browser.press("j")
            self.assertIn(":FindValue(", self.browser.texts(".target .diff .text")[0])
            self.assertTrue(self.browser.value(f"all('.target, .card').every({IN_VIEW})"))
            self.assertEqual(self.browser.value(
                "all('html, main, .cell, .text').filter(node => node.scrollWidth > node.clientWidth + 1).length"), 0)
            self.browser.press("e" + PAGE_DOWN * 3)
            self.assertTrue(self.browser.value(
                "(({left, top}) => document.elementFromPoint(left + 4, top + 4) === one('h1'))"
                "(one('h1').getBoundingClientRect())"))

    def test_hot_samples_stand_out_from_their_colour_in_both_themes(self):
        def luminance(colour):
            linear = [part / 255 / 12.92 if part <= 10 else ((part / 255 + 0.055) / 1.055) ** 2.4 for part in colour]
            return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

        self.open(*PROFILES)
        self.browser.press("j")
        for _ in ("light", "dark"):
            samples = self.browser.value(
                "all(':is(.old, .new) .heat[style]').map(heat => [getComputedStyle(heat).color, "
                "getComputedStyle(heat).backgroundColor, getComputedStyle(heat.parentNode).backgroundColor])")
            self.assertTrue(samples)
            for colours in samples:
                ink, (*heat, share), below = ([float(part) for part in re.findall(r"[\d.]+", c)] for c in colours)
                paper = [share * over + (1 - share) * under for over, under in zip(heat, below)]
                darker, lighter = sorted([luminance(ink), luminance(paper)])
                self.assertGreaterEqual(lighter / darker, 4.5)
            self.browser.press("t")

    def test_charts_are_true(self):
        self.open(*PROFILES)
        shares = [re.findall(r"\d+", text) for text in self.browser.texts(".figures")]
        for side in (0, 1):
            self.assertAlmostEqual(sum(int(row[side]) for row in shares), 100, delta=2)

        # What gained the samples here is a stub, which is not judged.
        for name in ("diff.asm", "diff_functions.txt"):
            text = (FIXTURES / "perf/digest" / name).read_text()
            (self.folder / name).write_text(
                re.sub(r"uint32 \[Pairs\] \S+::Step\S+?\[OptimizedTier1\]", "stub<1> Barrier", text))
        self.open(PROFILES[0], self.folder / "diff.asm")
        self.assertIn("stub<1> Barrier", self.browser.texts(".moves .name"))

        self.open(PROFILES[0], FIXTURES / "jit/digest/diff.dasm", "--allow-partial")
        for keys in ("", "/Program:Digest" + ENTER):
            self.browser.press(keys)
            self.assertIn("only the base has any", " ".join(self.browser.texts("h2")))
            self.assertNotIn("→", "".join(self.browser.texts(".figures")))

    def test_it_has_what_the_terminal_has(self):
        self.open(*PAIRS)
        self.assertIn("Top movers by bytes", self.browser.texts(".movers th"))
        self.browser.press("/unsealed call" + ENTER)
        for part in ("Pairs.cs:", "Estimate: ", "Not an error, since dynamic PGO", "target not direct"):
            self.assertIn(part, self.browser.texts(".card")[0])
        self.open(*PAIRS)
        self.browser.press("/modulus error" + ENTER)
        self.browser.click(".card summary")
        self.assertIn("make the divisor constant", self.browser.texts(".explanation")[0])
        self.browser.click(".card details:last-child summary")
        self.browser.click(".card .copy")
        policy = self.folder / "policy.toml"
        policy.write_text(self.browser.value("navigator.clipboard.readText()").replace('""', '"It runs once."'))
        self.open(*PAIRS, "--config", policy)
        self.choose("#severity", "accepted")
        self.assertIn("Accepted: It runs once.", self.browser.texts(".finding")[0])

    def test_a_group_can_be_opened(self):
        def listing(*extra):
            return "".join(jit_method(f"Lib.Many:M{number}(int)", "IG02:", *extra, "dec r13d", "jne IG02", "ret")
                           for number in range(8))
        self.open(*self.files(listing(), listing("call [Lib.Log:Write()]")))
        self.browser.click("main > details summary")
        self.assertEqual(len(self.browser.texts("details .brief")), 7)
        self.browser.click("details .brief:last-child")
        self.assertEqual(self.browser.texts("h1"), ["Many.M7(int)"])

    def test_a_merge_has_one_page_for_all_legs(self):
        for leg, folder in (("x64", "pairs"), ("arm", "cross/arm64")):
            run(JITGATE, "diff", FIXTURES / folder / "base.asm", FIXTURES / folder / "diff.asm", "--json",
                self.folder / f"{leg}.json")
        self.open("--expect", "2", self.folder / "x64.json", self.folder / "arm.json", command="merge")
        self.assertTrue(self.browser.texts(".movers td"))
        self.browser.press("/multiply division" + ENTER)
        excerpts = self.browser.texts(".excerpt")
        self.browser.click(".scope")
        self.assertEqual(sorted(re.search(r"\w*div\w*", text)[0] for text in excerpts + self.browser.texts(".excerpt")),
                         ["fdiv", "vdivsd"])

    def test_a_hostile_name_stays_text(self):
        self.open(*self.files(*(re.sub(r"Pairs.CheckedSum:Total\S*|checked\(total", HOSTILE, path.read_text())
                                for path in PAIRS)))
        self.assertIn(HOSTILE, self.browser.texts(".finding .subject"))
        self.browser.press("/evil" + ENTER)
        self.assertEqual(self.browser.texts("h1"), [HOSTILE])
        self.assertIn(HOSTILE, self.browser.texts(".statement")[0])
        self.assertEqual(self.browser.texts("img"), [])
