"""A person at a browser, who finds every control by the words on it."""

from pathlib import Path

from django.utils import translation
from playwright.sync_api import expect

expect.set_options(timeout=30_000)


class Person:
    """Controls are named in English. For another language their words are looked up in its catalogue."""

    def __init__(self, browser, address, language="en", **options):
        self.browser, self.language = browser, language
        self.page = browser.new_context(locale=language, **options).new_page()
        self.main, self.faults = self.page.locator("main"), []
        self.page.on("dialog", lambda question: question.accept())
        self.page.on("pageerror", self.faults.append)
        self.page.on("response", lambda answer: answer.status >= 500 and self.faults.append(answer.url))
        self.page.goto(address)

    def another(self, address, **options):
        return type(self)(self.browser, address, self.language, **options)

    def words(self, english):
        """Words with two meanings come with the catalogue's context, as in "of a person|Name"."""
        context, _, english = english.rpartition("|")
        with translation.override(self.language):
            translated = translation.pgettext(context, english) if context else translation.gettext(english)
        assert self.language == "en" or translated != english, f"“{english}” is not translated"
        return translated

    def follow(self, *links):
        for link in links:
            self.open(self.words(link))

    def open(self, name):
        """Follow a link whose words a user wrote, such as a track's title."""
        self.click(self.main.get_by_role("link", name=name, exact=True).first)

    def press(self, button):
        self.click(self.main.get_by_role("button", name=self.words(button), exact=True))

    def click(self, control):
        control.click()
        self.page.wait_for_load_state()
        assert not self.faults

    def field(self, label):
        return self.main.get_by_label(self.words(label), exact=True).first

    def fill(self, answers):
        """True and False tick and untick, and anything else is typed."""
        for label, answer in answers.items():
            if isinstance(answer, bool):
                self.field(label).set_checked(answer)
            else:
                self.field(label).fill(str(answer))

    def choose(self, label, option):
        self.field(label).select_option(label=self.words(option))

    def attach(self, label, name, content):
        content = content.encode() if isinstance(content, str) else content
        self.field(label).set_input_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})

    def download(self, name):
        with self.page.expect_download() as arriving:
            self.main.get_by_role("link", name=name, exact=True).click()
        return Path(arriving.value.path()).read_text()

    def sees(self, english):
        expect(self.main).to_contain_text(self.words(english))

    def table(self, *headings):
        """These columns of the table of results, without the marks beside the figures."""
        table = self.main.locator("table.results").first
        expect(table).to_be_visible()
        cells = "table => [...table.rows].map(row => [...row.cells].map(cell => cell.innerText))"
        head, *rows = [[cell.replace("†", "").strip() for cell in row] for row in table.evaluate(cells)]
        return [tuple(row[head.index(heading)] for heading in headings) for row in rows if len(row) == len(head)]

    def figure(self, caption):
        """The plot with this caption, once the browser has drawn it."""
        picture = self.main.get_by_role("img", name=self.words(caption))
        picture.scroll_into_view_if_needed()
        picture.evaluate("picture => picture.decode()")
        return picture.evaluate("async picture => (await fetch(picture.src)).text()")
