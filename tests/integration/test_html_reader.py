"""What a reader of the HTML report must be able to rely on: every card, every count, every search, on any screen."""
import html
import re
from pathlib import Path
from urllib.parse import unquote, urlparse

from browsers import CONTROL, DOWN, ENTER, ESCAPE, TAB
from pages import IN_VIEW, PAIRS, ChromiumPage, long_method
from support import jit_method

FOCUSED = "document.activeElement.textContent"


def loop(name, *extra):
    return jit_method(name, "IG02:", "add ebx, [r12]", *extra, "add r12, 4", "dec r13d", "jne IG02", "ret")


def with_cold_edit(cold, hot):
    """The edit of a throw path, which is folded, leads straight into the loop's."""
    return jit_method("Lib.Guard:Run(int)", "test edi, edi", "jg IG02", *[f"{cold} r8d, {n}" for n in range(1, 12)],
                      "call CORINFO_HELP_THROW", "int3" if cold == "add" else "ud2", "IG02:", *hot, "add ebx, [r12]",
                      "add r12, 4", "dec r13d", "jne IG02", "ret")


class Reader(ChromiumPage):
    def test_every_finding_draws_its_card(self):
        filler = [f"add r9d, {number}" for number in range(1, 30)]
        far_from_any_loop = [jit_method("Lib.Far:Run(int)", *filler, *extra, *filler, "ret")
                             for extra in ([], ["xor r10d, 1"] * 5 + ["lock inc dword ptr [rdi]"])]
        for files in (PAIRS, PAIRS[::-1], self.files(
                with_cold_edit("add", []) + far_from_any_loop[0],
                with_cold_edit("imul", ["lock inc dword ptr [rdi]"]) + far_from_any_loop[1])):
            self.open(*files)
            count, without_card = self.browser.value(f"""[findings.length, findings.filter(finding => {{
                history.replaceState(null, "", "#f/" + finding.id);
                route();
                return !one('.card') || !{IN_VIEW}(one('.card .message')); }}).map(finding => finding.message)]""")
            self.assertGreater(count, 1)
            self.assertEqual(without_card, [])

    def test_the_overview_and_a_search_say_whose_code_is_missing(self):
        self.open(*self.files(*("".join(loop(f"Lib.Many:M{number}(int)", *extra) for number in range(900))
                                for extra in ([], ["div r9d"]))))
        self.assertRegex(self.browser.texts(".code-limit")[0], "only 800 of the 900 methods.*--filter NAME")
        self.browser.click("#in-code")
        self.browser.press("/vpgather")
        self.assertEqual(self.browser.texts("h2"), ["No finding matches"])
        self.assertRegex(self.browser.texts(".code-limit")[0], "The search saw.*only 800 of the 900.*--filter NAME")

    def test_a_search_finds_a_skipped_method_and_any_spelling(self):
        nested = "Lib.Compiler.Spiller`1+Child[int]:Rewrite(System.String)"
        whole = jit_method("Lib.Torn:ToString()", "mov eax, 1", "ret")
        page = self.write(*self.files(whole + loop(nested), whole[:whole.index("; Total")] + loop(nested, "inc r9d")))
        for words in ("Spiller.Child.Rewrite", "Spiller<int>.Child.Rewrite(string)", "Compiler.Spiller.Child.Rewrite",
                      "Child[int]:Rewrite"):
            self.browser.open(page)
            self.browser.value("(one(first).value = second, one(first).dispatchEvent(new Event('input')))",
                               "#search", words)
            self.assertEqual(len(self.browser.texts("#list a")), 1, words)
        self.browser.open(page)
        self.browser.press("/Torn.ToString" + ENTER)
        self.assertEqual(self.browser.texts("h1"), ["Torn.ToString()"])
        self.assertIn("was not judged: its listing", self.browser.texts(".notice")[0])

    def test_a_selection_across_a_fold_copies_what_is_folded(self):
        self.open_long()
        self.browser.press("j")
        self.browser.resize(1280, 1400)
        first, *_, last = self.browser.value("all('.row:has(.cell.diff.in-loop)').map(row => '#' + row.id)")
        self.browser.drag(f"{first} .diff .text", f"{last} .diff .text")
        self.browser.press_together(CONTROL, "c")
        copied = self.browser.value("navigator.clipboard.readText()")
        self.assertEqual(re.findall(r"r8d, (\w+)", copied), [f"{n}" if n < 10 else f"{n:#x}" for n in range(1, 120)])

    def test_a_phone_has_one_column_and_the_card_in_view(self):
        self.browser.resize(390, 700)
        self.open(*PAIRS)
        self.assertLess(self.browser.value("one('main').getBoundingClientRect().top"), 100)
        self.browser.press("/modulus error" + ENTER)
        self.assertTrue(self.browser.value(f"{IN_VIEW}(one('.card'))"))
        self.assertGreaterEqual(self.browser.value(
            "one('.card').getBoundingClientRect().top - one('main').getBoundingClientRect().top"), 0)
        cells = self.browser.value("all('.row .cell').filter(cell => cell.offsetParent).map(cell => "
                                   "[cell.offsetWidth > 350, cell.offsetHeight])")
        self.assertEqual({tuple(cell) for cell in cells}, {(True, 20)})
        self.assertEqual(self.browser.value("all('html, main').filter(n => n.scrollWidth > n.clientWidth).length"), 0)

    def test_tab_goes_from_a_finding_to_what_to_try(self):
        self.open_long()
        self.browser.press("j" + TAB)
        self.assertIn("What to try", self.browser.value(FOCUSED))

    def test_the_narrow_list_is_entered_and_closed_by_keyboard(self):
        self.browser.resize(390, 700)
        self.open(*PAIRS)
        second = self.browser.value("all('#list a')[1].hash")
        self.browser.value("one('#menu').focus()")
        self.browser.press(ENTER + ESCAPE)
        self.assertEqual(self.browser.value(f"[{FOCUSED}, one('nav').offsetWidth]"), ["List", 0])
        self.browser.press(ENTER + DOWN + ENTER)
        self.assertEqual(self.browser.value("[location.hash, one('nav').offsetWidth]"), [second, 0])

    def test_every_count_is_the_number_of_entries_that_it_leads_to(self):
        def run(*extra):
            return "".join(loop(f"Lib.Generic`1[Lib.S{number}]:Run(int)", *extra) for number in range(30))
        base, diff = (path.read_text() for path in self.files(
            run() + loop("Lib.Gain:Run(int)", "div r9d"), run("div r9d") + loop("Lib.Gain:Run(int)")))
        for files in (PAIRS, self.files(base, diff)):
            self.open(*files)
            counts = self.browser.value("""all('.count').map((_, at) => {
                const count = all('.count')[at];
                count.click();
                const found = [count.textContent, one('h2').textContent.split(' ')[0], String(all('#list a').length)];
                one('main > .more:last-child').click();
                return found; })""")
            self.assertGreater(len(counts), 2)
            self.assertEqual([count for count in counts if len(set(count)) > 1], [])
            self.assertEqual(re.findall(r"\d+", self.browser.texts("#headline")[0]),
                             re.findall(r"\d+", " ".join(self.browser.texts("#severity option"))))

    def test_movers_are_links_and_the_estimate_comes_before_the_advice(self):
        self.open(*PAIRS)
        self.assertNotIn("`", "".join(self.browser.texts(".message, .estimate, .reasoning, .notice")))
        name = self.browser.texts(".movers a")[0]
        self.browser.click(".movers a")
        self.assertEqual(self.browser.texts("h1"), [name])
        self.browser.press("/AppendAfterChars error" + ENTER)
        self.assertRegex(self.browser.texts(".card .message + .estimate b")[0], r"^Estimate: \d+x the time \(")
        self.assertEqual(self.browser.texts(".card .estimate ~ .reasoning code"),
                         ["StringBuilder.AppendSpanFormattable"])

    def open_in_frame(self, attributes):
        outer = self.folder / f"{self.id()}.outer.html"
        outer.write_text(f'<!doctype html><meta charset="utf-8"><body style="margin: 0"><iframe {attributes} '
                         'style="border: 0; display: block; width: 100vw; height: 100vh"></iframe>')
        self.browser.open(outer.as_uri())
        self.browser.send("SwitchToFrame", id=0)

    def test_it_works_in_a_sandboxed_frame(self):
        page = self.write(*self.files(long_method([], []), long_method([], ["div r9d"])))
        text = Path(unquote(urlparse(page).path)).read_text()
        for source in (f'src="{page}"', f'srcdoc="{html.escape(text)}"'):
            with self.subTest(source[:6]):
                self.open_in_frame(f'sandbox="allow-scripts" {source}')
                self.browser.click(".finding")
                self.assertIn("div", self.browser.texts(".target .diff .text")[0])
                self.browser.press("t")
                self.browser.click(".columns > :last-child .copy")
                self.assertEqual(self.browser.texts(".columns > :last-child .copy"), ["Copied"])
                self.browser.click("#verdict")
                self.assertTrue(self.browser.texts(".finding"))
                self.browser.send("SwitchToFrame", id=None)
                self.assertIn("div      r9d", self.browser.value("navigator.clipboard.readText()"))

    def test_without_scripts_it_has_the_terminals_report(self):
        self.open_in_frame(f'sandbox src="{self.write(*PAIRS)}"')
        shown = self.browser.send("ExecuteScript", script="return document.querySelector('main').innerText", args=[])
        self.assertRegex(shown, r"FAIL  \d+ errors(.|\n)*hash %= buckets")
        # The browser says that it has blocked them.
        self.browser.send("Log", type="browser")
