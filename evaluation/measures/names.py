"""From the name that a user types to a measure. Names are parsed, never evaluated."""

import ast
import re
import warnings
from collections.abc import Mapping
from typing import Any

from evaluation.measures.catalogue import BY_NAME
from evaluation.measures.definition import Definition
from evaluation.measures.measure import NAME, Measure
from evaluation.measures.options import checked
from evaluation.measures.trec_names import GROUPS, TREC_MEASURES, split_trec_name
from evaluation.problems import InputError, Problem, gettext_noop, shown

LONGEST_NAME = 200

UNKNOWN = gettext_noop("There is no measure named %(name)s. The command “runpool measures” lists them all.")
MISSPELT = gettext_noop("There is no measure named %(name)s. Did you mean %(suggestion)s?")
MALFORMED = gettext_noop("%(name)s is not the name of one measure. Names look like AP, nDCG@10 or P(rel=2)@10.")
NO_OPTION = gettext_noop("In %(name)s, there is no parameter %(parameter)s. This measure takes: %(parameters)s.")
NEEDS_CUTOFF = gettext_noop("%(name)s needs a cut-off, as in %(suggestion)s.")
TAKES_NO_CUTOFF = gettext_noop("%(name)s does not depend on the order of a run, so it takes no cut-off.")
REL_AND_GAINS = gettext_noop("In %(name)s, the values for each grade leave nothing for rel to decide. Remove one.")


def parse_measure(name: str) -> Measure:
    """One measure, by our name, ir_measures' or trec_eval's."""
    name = name.strip()
    parts = NAME.fullmatch(name) if len(name) <= LONGEST_NAME and name.isprintable() else None
    if not parts:
        raise _error("measure-name", MALFORMED, name)
    head, arguments = parts["head"], _options(name, parts["options"] or "")
    if head == "NumRet" and "rel" in arguments:  # As ir_measures has it.
        head = "NumRelRet"
    definition, given = (BY_NAME[head], {}) if head in BY_NAME else _from_trec_eval(name, head)
    if parts["cutoff"]:
        given["level" if "level" in definition.parameters else "k"] = _cutoff(name, parts["cutoff"])
    for parameter in arguments.keys() - _option_names(definition):
        raise _no_option(name, definition, parameter)
    return build_measure(name, definition, given | arguments)


def build_measure(name: str, definition: Definition, arguments: Mapping[str, Any]) -> Measure:
    for parameter in arguments.keys() - {*_option_names(definition), "k", "level"}:
        raise _no_option(name, definition, parameter)
    if definition.needs_cutoff and not arguments.keys() & {"k", "level"}:
        example = "0.5" if "level" in definition.parameters else "10"
        raise _error("measure-cutoff", NEEDS_CUTOFF, name, suggestion=f"{name}@{example}")
    if "k" in arguments and not definition.ranked:
        raise _error("measure-cutoff", TAKES_NO_CUTOFF, name)
    if "rel" in arguments and definition.is_graded_by(arguments):
        raise _error("measure-option", REL_AND_GAINS, name)
    kinds = {"beta": "patience"} if definition.needs_subtopics else {}
    values = {key: checked(name, key, value, kinds.get(key, "")) for key, value in arguments.items()}
    return Measure(name, definition, values)


def split_measures(text: str) -> list[str]:
    """The names in a list separated by commas, semicolons or white space, each once.

    trec_eval's groups and lists of cut-offs (`official`, `P.5,10`) come back as the names of their rows.
    """
    names, depth, start = [], 0, 0
    for mark in re.finditer(r"[(\[{]|[)\]}]|[\s;,]+|$", text):
        if mark[0] in ("(", "[", "{"):
            depth += 1
        elif mark[0] in (")", "]", "}"):
            depth = max(depth - 1, 0)
        elif not mark[0] or not (depth or _joins(text, mark)):
            names.append(text[start : mark.start()])
            start = mark.end()
    return list(dict.fromkeys(row for name in names if name for row in _expanded(name)))


def _joins(text: str, gap: re.Match[str]) -> bool:
    """Whether a gap lies inside a name, as in `P.5,10` and `P @ 10`."""
    before, after = text[gap.start() - 1 : gap.start()], text[gap.end() : gap.end() + 6]
    if gap[0] == ",":
        return bool(re.match(r"(?!11pt)[-.\d]|p=", after))
    return gap[0].isspace() and (before == "@" or after.startswith(("@", "(")))


def _expanded(name: str) -> list[str]:
    if name in GROUPS:
        return [row for each in GROUPS[name] if TREC_MEASURES[each].ours for row in TREC_MEASURES[each].rows(each)]
    trec = split_trec_name(name)
    if trec and TREC_MEASURES[trec[0]].default and (not trec[1] or "," in trec[1]):
        try:
            return list(TREC_MEASURES[trec[0]].rows(*trec))
        except ValueError:
            pass  # Parsing the name will say so.
    return [name]


def _from_trec_eval(name: str, head: str) -> tuple[Definition, dict[str, Any]]:
    found = split_trec_name(head)
    if not found or not (trec := TREC_MEASURES[found[0]]).ours or re.match("[A-Za-z]{2}", found[1]):
        raise _unknown(name, head)
    if trec.default and not found[1]:
        if "@" not in name or trec.takes == "multiple":
            raise _error("measure-cutoff", NEEDS_CUTOFF, name, suggestion=list(trec.rows(head))[1])
        return BY_NAME[trec.ours], {}
    try:
        [arguments] = trec.rows(*found).values()
    except ValueError:
        raise _error("measure-name", MALFORMED, name) from None
    if "k" in arguments and "@" in name:
        raise _error("measure-name", MALFORMED, name)
    return BY_NAME[trec.ours], arguments


def _options(name: str, text: str) -> dict[str, Any]:
    if not text.strip():
        return {}
    try:
        with warnings.catch_warnings(action="ignore"):
            call = ast.parse(f"f({text})", mode="eval").body
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and not call.args:
            options = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
            if len(options) == len(call.keywords):
                return options
    except (SyntaxError, TypeError, ValueError, OverflowError):
        pass
    raise _error("measure-name", MALFORMED, name)


def _cutoff(name: str, text: str) -> float:
    try:
        return int(text) if text.isdigit() else float(text)
    except ValueError:
        raise _error("measure-name", MALFORMED, name) from None


def _option_names(definition: Definition) -> list[str]:
    return [*definition.options, "judged_only"]


def _no_option(name: str, definition: Definition, parameter: str) -> InputError:
    parameters = ", ".join(_option_names(definition))
    return _error("measure-option", NO_OPTION, name, parameter=parameter, parameters=parameters)


def _unknown(name: str, head: str) -> InputError:
    from difflib import get_close_matches

    trec_names = [each for each, trec in TREC_MEASURES.items() if trec.ours]
    known = {each.lower(): each for each in [*trec_names, *reversed(BY_NAME)]}
    known |= {"f": "SetF", "f1": "SetF", "hits": "Success", "hit_rate": "Success", "prec": "P"}
    stem, rest = head.lower(), name[len(head) :]
    if stem not in known and not rest and (numbered := re.fullmatch(r"(.+?)[_.-]?(\d+)", stem)):
        stem, rest = numbered[1], f"@{numbered[2]}"
    # Swapped letters are the commonest slip, and the one that difflib rates worst in a short name.
    anagrams = [each for each in known if sorted(each) == sorted(stem)]
    if close := get_close_matches(stem, anagrams or known, n=1, cutoff=0 if anagrams else 0.6):
        return _error("unknown-measure", MISSPELT, name, suggestion=known[close[0]] + rest)
    return _error("unknown-measure", UNKNOWN, name)


def _error(code: str, template: str, name: str, **values: str) -> InputError:
    return InputError(Problem(code, template, {key: shown(value) for key, value in {"name": name, **values}.items()}))
