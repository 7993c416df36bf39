"""trec_eval's names for our measures, in the order in which it prints them."""

import math
from dataclasses import dataclass
from typing import Any, Literal

RANKS = "5,10,15,20,30,100,200,500,1000"
TENTHS = "0,.1,.2,.3,.4,.5,.6,.7,.8,.9,1"


@dataclass(frozen=True)
class TrecMeasure:
    ours: str
    """Empty for the two rows that are not measures."""
    takes: Literal["", "k", "level", "multiple", "levels", "weights", "beta", "pairs"] = ""
    default: str = ""
    """Cut-offs, each of which makes a row. Other parameters make one row, and join its name as typed."""
    fixed: tuple[tuple[str, Any], ...] = ()

    def rows(self, name: str, typed: str = "") -> dict[str, dict[str, Any]]:
        """Each row's name and our arguments for it. Parameters that do not parse raise `ValueError`."""
        if self.default:
            cutoffs = [_number(part) for part in (typed or self.default).split(",")]
            if self.takes == "k":
                return {f"{name}_{k}": {"k": k} for k in sorted(map(math.trunc, cutoffs))}
            return {f"{name}_{cutoff:.2f}": {self.takes: cutoff} for cutoff in sorted(cutoffs)}
        if not typed:
            return {name: dict(self.fixed)}
        return {f"{name}_{typed}": dict(self.fixed) | self._arguments(typed)}

    def _arguments(self, typed: str) -> dict[str, Any]:
        match self.takes:
            case "k":
                return {"k": math.trunc(_number(typed))}
            case "beta":
                return {"beta": _number(typed)}
            case "levels" | "weights":
                return {self.takes: [_number(part) for part in typed.split(",")]}
            case "pairs":
                pairs = {key: _number(value) for key, value in (part.split("=") for part in typed.split(","))}
                arguments: dict[str, Any] = {"p": pairs.pop("p")} if "p" in pairs else {}
                return arguments | ({"gains": {int(grade): gain for grade, gain in pairs.items()}} if pairs else {})
        raise ValueError


def _number(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError
    return number


TREC_MEASURES = {
    "runid": TrecMeasure(""),
    "num_q": TrecMeasure("NumQ"),
    "num_ret": TrecMeasure("NumRet"),
    "num_rel": TrecMeasure("NumRel"),
    "num_rel_ret": TrecMeasure("NumRelRet"),
    "map": TrecMeasure("AP"),
    "gm_map": TrecMeasure("GMAP"),
    "Rprec": TrecMeasure("Rprec"),
    "bpref": TrecMeasure("Bpref"),
    "recip_rank": TrecMeasure("RR"),
    "iprec_at_recall": TrecMeasure("TrecIPrec", "level", TENTHS),
    "P": TrecMeasure("P", "k", RANKS),
    "relstring": TrecMeasure("", "k"),
    "recall": TrecMeasure("R", "k", RANKS),
    "infAP": TrecMeasure("infAP"),
    "gm_bpref": TrecMeasure("GMBpref"),
    "Rprec_mult": TrecMeasure("Rprec", "multiple", ".2,.4,.6,.8,1,1.2,1.4,1.6,1.8,2"),
    "utility": TrecMeasure("Utility", "weights"),
    "11pt_avg": TrecMeasure("TrecAP11", "levels"),
    "binG": TrecMeasure("BinG"),
    "G": TrecMeasure("G", "pairs"),
    "dcg": TrecMeasure("DCG", "pairs"),
    "ideal_dcg": TrecMeasure("IDCG", "pairs"),
    "ndcg": TrecMeasure("nDCG", "pairs"),
    "ndcg_rel": TrecMeasure("nDCGRel", "pairs"),
    "Rndcg": TrecMeasure("RnDCG", "pairs"),
    "ndcg_cut": TrecMeasure("nDCG", "k", RANKS),
    "map_cut": TrecMeasure("AP", "k", RANKS),
    "relative_P": TrecMeasure("RelativeP", "k", RANKS),
    "success": TrecMeasure("Success", "k", "1,5,10"),
    "set_P": TrecMeasure("SetP"),
    "set_relative_P": TrecMeasure("SetRelP"),
    "set_recall": TrecMeasure("SetR"),
    "set_map": TrecMeasure("SetAP"),
    "set_F": TrecMeasure("SetF", "beta"),
    "num_nonrel_judged_ret": TrecMeasure("NumNonrelRet"),
    "yaap": TrecMeasure("YAAP"),
    "rbp": TrecMeasure("TrecRBP", "pairs"),
    "rbp_resid": TrecMeasure("RBPResidual", "pairs", fixed=(("p", 0.9),)),
    "unj": TrecMeasure("Unjudged", "k", "5,10,20"),
}

_NAMES = list(TREC_MEASURES)
NEW_IN_10 = ("dcg", "ideal_dcg", "rbp", "rbp_resid", "unj")
GROUPS = {
    "official": _NAMES[: _NAMES.index("P") + 1],
    "set": [name for name in _NAMES if name in _NAMES[:5] or name == "utility" or name.startswith("set_")],
    "all_trec": [name for name in _NAMES if name not in ("dcg", "ideal_dcg", "yaap")],
}


def split_trec_name(text: str) -> tuple[str, str] | None:
    """The name and the parameters of `P.10`, which asks for a measure, or of `P_10`, which is its row."""
    for name in sorted(TREC_MEASURES, key=len, reverse=True):
        if text == name:
            return name, ""
        if TREC_MEASURES[name].takes and text.startswith((f"{name}.", f"{name}_")):
            return name, text[len(name) + 1 :]
    return None
