"""A track by ROMIP's rules, in Chromium: Russian pages, ROMIP's files, two assessors, AND and OR, and aliases."""

import re
from base64 import b64encode

from playwright.sync_api import expect

from tests import steps

TOPICS = {"arw1": "белая кора берёзы", "arw2": "хвойные деревья зимой"}
DOCUMENTS = {
    "11": "У берёзы белая кора с чёрными чёрточками.",
    "12": "Кора осины светлая, с зеленоватым отливом.",
    "13": "Старый дуб узнают по тёмной коре в трещинах.",
    "21": "Ель остаётся зелёной всю зиму.",
    "22": "Лиственница сбрасывает хвою осенью.",
}
FIRST_ASSESSOR = {"arw1": {"11": 3, "12": 1}, "arw2": {"21": 3}}
SECOND_ASSESSOR = {"arw1": {"11": 2}, "arw2": {"21": 2, "22": 1}}
RUN = {"arw1": "12 13 11", "arw2": "21 13 22"}

# By OR the first and third documents are relevant in both topics. By AND only the third is in one, and the first in
# the other.
AP_BY_OR = (1 / 1 + 2 / 3) / 2
AP_BY_AND = (1 / 3 + 1 / 1) / 2


def xml(root, parts):
    return f'<?xml version="1.0" encoding="windows-1251"?>\n<{root}>{"".join(parts)}</{root}>'.encode("cp1251")


def topics_file():
    return xml("task-set", (f'<task id="{name}"><querytext>{text}</querytext></task>' for name, text in TOPICS.items()))


def documents_file():
    document = '<document><docID>{}</docID><content encoding="base64">{}</content></document>'
    encoded = {name: b64encode(text.encode("cp1251")).decode() for name, text in DOCUMENTS.items()}
    return xml("dataset", (document.format(*each) for each in encoded.items()))


def run_file():
    lists = {topic: "".join(f"<docID>{name}</docID>" for name in names.split()) for topic, names in RUN.items()}
    return xml("taskresult", (f'<doclist taskID="{topic}">{names}</doclist>' for topic, names in lists.items()))


def score(reader):
    ((shown,),) = reader.table("AP")
    return shown


def test_a_romip_track_is_run_in_russian_and_published_under_aliases(site, browser):
    organiser = steps.start_campaign(site, browser, "Лесной семинар", "ru")
    expect(organiser.page.locator("html")).to_have_attribute("lang", "ru")
    track = steps.create_track(organiser, "Поиск по лесу", "les", {"Start from": "ROMIP"})
    organiser.follow("Topics")
    steps.import_file(organiser, "задания.xml", topics_file())
    organiser.follow("Documents")
    steps.import_file(organiser, "коллекция.xml", documents_file())
    steps.open_track(organiser)

    member = steps.invite_team(organiser, "Жаворонки", "member")
    assert member.download("TSV").splitlines()[-2:] == [f"{name}\t{text}" for name, text in TOPICS.items()]
    verdict = steps.send_run(member, "черновик.txt", "arw1 Q0 11 1 много tag\n", "Rejected")
    expect(verdict).to_contain_text(member.words("The score “%(score)s” is not a number.") % {"score": "много"})
    steps.send_run(member, "морфология.xml", run_file())
    steps.close_track(organiser)

    steps.build_pool(organiser)
    first, second = (steps.add_assessor(organiser, role) for role in ("first", "second"))
    organiser.press("Assign topics")
    pool = {(topic, name) for topic, names in RUN.items() for name in names.split()}
    assert steps.judge(first, FIRST_ASSESSOR) == steps.judge(second, SECOND_ASSESSOR) == pool
    first.sees("Vital")
    first.sees("Relevant minus")

    steps.freeze(organiser, "or", "OR: relevant if any assessor says so")
    steps.freeze(organiser, "and", "AND: relevant if every assessor says so")
    steps.publish(organiser, "Everyone")

    visitor = organiser.another(f"{track}results/")
    assert score(visitor) == f"{AP_BY_OR:.4f}"
    visitor.main.get_by_role("combobox", name=visitor.words("Qrels")).select_option("and")
    visitor.press("Show")
    assert score(visitor) == f"{AP_BY_AND:.4f}"
    assert visitor.table(visitor.words("Run"), visitor.words("Team")) == [("T01-1", "T01")]
    assert visitor.words("Recall") in visitor.figure(
        "The 11-point graph: interpolated precision at each level of recall."
    )
    assert not re.search("Жаворонки|морфология", visitor.page.content())

    member.follow("Results")
    member.press("Reveal our team")
    visitor.page.reload()
    assert visitor.table(visitor.words("Run"), visitor.words("Team")) == [("морфология", "Жаворонки")]
