"""The steps of docs/organisers.md, each taken through the pages by a `Person`."""

from playwright.sync_api import expect

from tests.browsing import Person
from tests.services import wait_for

PASSWORD = "a long pass phrase"
PERSONS_NAME = "of a person|Name"


def make_account(person, role, button="Make account"):
    person.fill({PERSONS_NAME: role.capitalize(), "Email address": f"{role}@example.org", "Password": PASSWORD})
    person.press(button)
    return person


def start_campaign(site, browser, title, language="en"):
    """The organiser of a site that was empty, on the page of its first campaign."""
    (link,) = wait_for(site.printed_links)
    organiser = make_account(Person(browser, link, language), "organiser")
    organiser.fill({"Title": title, "Short name": "campaign"})
    organiser.press("Create campaign")
    return organiser


def create_track(organiser, title, slug, choices=()):
    organiser.follow("New track")
    organiser.fill({"Title": title, "Short name": slug})
    for label, option in dict(choices).items():
        organiser.choose(label, option)
    organiser.press("Create track")
    return organiser.page.url.removesuffix("manage/")


def change_settings(organiser, section, answers):
    organiser.follow("Settings", section)
    organiser.fill(answers)
    organiser.press("Save")
    organiser.sees("The settings are saved.")


def import_file(organiser, name, content):
    organiser.attach("File", name, content)
    organiser.press("Read the file")
    organiser.press("Import")
    organiser.follow("Continue")


def open_track(organiser, topics="topics"):
    organiser.follow("Status")
    organiser.press(f"Release {topics} and open now")


def close_track(organiser):
    organiser.follow("Status")
    organiser.press("Close for runs now")


def accept_link(organiser, role):
    """Somebody new takes the link that the organiser has just been shown."""
    invited = organiser.another(organiser.page.inner_text("#new-link"))
    return make_account(invited, role, "Make account and accept")


def invite_team(organiser, team, role):
    organiser.follow("Teams")
    organiser.fill({"Team name": team})
    organiser.press("Add team")
    return accept_link(organiser, role)


def send_run(sender, name, content, verdict="Accepted"):
    sender.attach("Run file", name, content)
    sender.press("Submit run")
    shown = sender.page.locator("#verdict")
    expect(shown).to_contain_text(name)
    expect(shown.locator(".tag").first).to_have_text(sender.words(verdict))
    return shown


def ranking(documents):
    """A run in TREC's columns, from each topic's documents, best first."""
    return "".join(
        f"{topic} Q0 {document} {rank} {-rank} tag\n"
        for topic, names in documents.items()
        for rank, document in enumerate(names.split(), 1)
    )


def build_pool(organiser, depth=None):
    organiser.follow("Status", "Build the pool")
    if depth:
        organiser.fill({"Depth": depth})
    organiser.press("Preview")
    organiser.press("Build this pool")
    organiser.follow("Assign topics")


def add_assessor(organiser, role):
    organiser.fill({PERSONS_NAME: role.capitalize()})
    organiser.press("Add and make a link")
    return accept_link(organiser, role)


def judge(assessor, grades):
    """Grade all that is waiting, by keys alone. Documents that a topic's `grades` leave out get 0."""
    page, seen = assessor.page, set()
    page.reload()
    while True:
        waiting = page.wait_for_selector("#judging[data-ready], #go-on:visible, #all-done:visible").get_attribute("id")
        if waiting == "judging":
            topic, document = page.inner_text("#topic-name").split()[-1], page.inner_text("#document-name")
            seen.add((topic, document))
            page.keyboard.press(str(grades[topic].get(document, 0)))
        elif waiting == "go-on":
            page.keyboard.press("Enter")
            expect(page.locator("#finished")).to_be_hidden()
        else:
            expect(page.locator("#saving")).to_have_text(assessor.words("All saved"))
            return seen


def freeze(organiser, name=None, rule=None):
    organiser.follow("Qrels", "Freeze the judgments")
    if name:
        organiser.fill({"Name": name})
        organiser.choose("Merge rule", rule)
    organiser.press("Freeze")
    organiser.sees("Every run is scored.")


def publish(organiser, audience):
    organiser.follow("Publish")
    organiser.fill({audience: True})
    organiser.press("a button|Publish")
    expect(organiser.main.get_by_role("heading", name=organiser.words("Publications"))).to_be_visible()
