"""What the standard symbols of elements, their ions and amino acids stand for."""

import re

_ELEMENTS = (
    "H:hydrogen He:helium Li:lithium Be:beryllium B:boron C:carbon N:nitrogen O:oxygen F:fluorine Ne:neon Na:sodium "
    "Mg:magnesium Al:aluminum Si:silicon P:phosphorus S:sulfur Cl:chlorine Ar:argon K:potassium Ca:calcium Sc:scandium "
    "Ti:titanium V:vanadium Cr:chromium Mn:manganese Fe:iron Co:cobalt Ni:nickel Cu:copper Zn:zinc Ga:gallium "
    "Ge:germanium As:arsenic Se:selenium Br:bromine Kr:krypton Rb:rubidium Sr:strontium Y:yttrium Zr:zirconium "
    "Nb:niobium Mo:molybdenum Tc:technetium Ru:ruthenium Rh:rhodium Pd:palladium Ag:silver Cd:cadmium In:indium Sn:tin "
    "Sb:antimony Te:tellurium I:iodine Xe:xenon Cs:cesium Ba:barium La:lanthanum Ce:cerium Nd:neodymium Sm:samarium "
    "Eu:europium Gd:gadolinium Tb:terbium Yb:ytterbium Lu:lutetium Hf:hafnium Ta:tantalum W:tungsten Re:rhenium "
    "Os:osmium Ir:iridium Pt:platinum Au:gold Hg:mercury Tl:thallium Pb:lead Bi:bismuth Rn:radon Ra:radium Th:thorium "
    "U:uranium Pu:plutonium"
)
_AMINO_ACIDS = (
    "Ala:alanine Arg:arginine Asn:asparagine Asp:aspartic_acid Cys:cysteine Gln:glutamine Glu:glutamic_acid "
    "Gly:glycine His:histidine Ile:isoleucine Leu:leucine Lys:lysine Met:methionine Phe:phenylalanine Pro:proline "
    "Ser:serine Thr:threonine Trp:tryptophan Tyr:tyrosine Val:valine"
)
SYMBOLS = dict(pair.split(":") for pair in f"{_ELEMENTS} {_AMINO_ACIDS}".split())
_HALIDES = {"F": "fluoride", "Cl": "chloride", "Br": "bromide", "I": "iodide"}
# A mass number, the symbol, and then a charge, an oxidation state or a count: "13C", "Ca(2+)", "Fe(III)", "O2".
_SYMBOL = re.compile(r"[(\[]?\d{0,3}[)\]]?([A-Z][a-z]{0,2}) ?\(?(?:(\d?)([+−-]{1,3})|(?:I{1,3}|I?V|VI)(?=\))|2)?\)?")


def spelt_out(text: str) -> list[str]:
    """The names that a symbol may have in a vocabulary: "zinc 2 +" and "zinc" for "Zn2+"."""
    if not (found := _SYMBOL.fullmatch(text)) or found[1] not in SYMBOLS:
        return []
    symbol, count, signs = found.groups()
    name = SYMBOLS[symbol].replace("_", " ")
    if not signs:
        return [name]
    if signs[0] != "+":
        return [_HALIDES.get(symbol, name)]
    return [f"{name} {count or len(signs)} +", name]
