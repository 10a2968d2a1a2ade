"""A grammar of English sentences whose stops, quotes and list markers mislead.

`{rule}` is any line of that rule, and `|` lies between two sentences. `generation.py` fills the
other slots: with a corpus's own `Clause`, `clause`, `Name`, `word` and a word cut `short`, a random
`I`nitial, and the numbers `d`, `n`, `big` and `year`.
"""

_RULES = """
case
    {quotation}
    {quotation}
    {quotation}
    {citing}
    {citing}
    {naming}
    {naming}
    {abbreviated}
    {abbreviated}
    {abbreviated}
    {ending}
    {ellipsis}
    {list}
    {list}
    {aside}
    {exclaimed}
quotation
    "{Clause}{mark}" {tag}.
    “{Clause}{mark}” {tag}.
    '{Clause}{mark}' {tag}.
    "{Clause}{mark}" {tag}, and {clause}.
    "{Clause}{mark}" {tag}.|"{Clause}{stop}"
    “{Clause}{stop}”|{Clause}.
    "{Clause}{stop}"|{Name} {acted}.
    "{Clause}," {tag}.|"{Clause}{stop}"
    {Name} {said}, "{Clause}{stop}"|{Clause}.
    {Name} {said}, '{Clause}.'|{Clause}.
    {Clause}, "{Clause}." {pronoun} {said}.
    {Clause}, '{Clause}.' {pronoun} {said}.
tag
    {Name} {said}
    {Name} {said} {manner}
    {person} {said}
    {said} {Name}
    {pronoun} {said}
    {pronoun} {said} {manner}
    I {said}
citing
    {Clause}, as the court held in {parties}, {reporter}.
    In {parties}, {reporter}, {clause}.
    {Clause}.|{signal} {parties}, {reporter}.
    {Clause}.|{signal} {statute}.
    {Clause} under {statute}, and {clause}.
    Under {statute}, {clause}.
    {Clause}.|Id. at {n}.
    {Clause} ({Name} et al. {year}, {page}).
    {Name} et al. ({year}) found that {clause}.
    {Clause} ({I}. {Name} and {I}. {Name}, {journal} {n}, {year}).
parties
    {party} v. {party}
    {party} v. {party}
    {party} vs. {party}
    In re {party}
party
    {Name}
    {Name}
    {company}
    United States
    {Name} Cnty. Bd. of Educ.
    Dep't of {Name} Servs.
reporter
    {n} {series} {big} ({court} {year})
    {n} {series} {big}, {big} ({court} {year})
    {n} U.S. {big}, {big} ({year})
    No. {n}-{big} ({court} {month} {d}, {year})
statute
    {n} {code} § {big}
    {n} {code} §§ {big}({d})-({d})
    {rules} {n}({d})
    U.S. Const. art. {roman}, cl. {d}
    Pub. L. No. {n}-{big}, {n} Stat. {big}
naming
    {person} {said} that {clause}.
    {Clause}, according to {person}.
    {Clause}, as {person} and {person} have shown.
    It was {person} who first {said} that {clause}.
    The letter was signed by {person}, {person} and {person}.
    {Clause}, but {person}'s {word} was never found.
    They wrote to {company} in {place}, because {clause}.
person
    {Name} {I}. {Name}
    {Name} {I}. {Name}
    {Name} I. {Name}
    {I}. {I}. {Name}
    {I}. {I}. {I}. {Name}
    {I}.{I}. {Name}
    {I}. {Name}
    {title} {Name}
    {title} {Name} {Name}
    {title} {I}. {Name}
    {title} {Name} {I}. {Name}
company
    {Name} {firm}
    {Name} {Name}, {firm}
    {Name} & {Name} {firm}
abbreviated
    {Clause} (see {page}).
    {Clause}, as shown on {page} of the {word}.
    Turn to {page}, where {clause}.
    {Clause} near {place} in {year}.
    In {place} {clause}.
    {Clause} at {time} on {month} {d}.
    At {time} {person} {said} that {clause}.
    {Clause}, {latin} {word}, {word} and {word}.
    {Clause}, {latin} {Name} or {Name}.
    {Clause}, and {word}, {word}, etc. are {word}.
    The {country} {body} {said} that {clause}.
    {Clause} for the {country} {body} until {year}.
    {Clause} in the {country} for {d} years.
    {company} {said} that {clause}.
    {Name} {Name} {suffix} {said} that {clause}.
    {Name} {Name} {suffix}'s {word} shows that {clause}.
    {Clause} for approx. {n} {unit} each.
    {Clause} with {d}.{d} {unit} {link} {word}.
    {person} {said} that {n} {unit} {link} {word} was enough.
    {Clause} for {d}.{d} {short}. {link} {word} at {time} {link} {word}.
    The {short}. {link} {word} shows that {clause}.
    {Clause} in the {short}. {link} {word}, where {clause}.
    {Clause} for ${n}.{d}0 in {year}.
    {Clause} at N°. {big}.{n}.{n}.
ending
    {Clause} in the {country}|{opener}.
    {Clause} at {time_with_stop}|{opener}.
    {Clause} with {company_with_stop}|{opener}.
    {Clause}, {word}, {word}, etc.|{opener}.
    {Clause}, between you and I.|{opener}.
    {Clause} in plan {I}.|{opener}.
    {Clause} for ${n}.{d}0.|{opener}.
    {Clause} in {year}.|{n} people agreed.
    Write to {word}.{word}@{word}.org.|{opener}.
    It is all at https://www.{word}.org/{word}.html.|{opener}.
time_with_stop
    {d} a.m.
    {d}:{d}0 p.m.
    {d} P.M.
company_with_stop
    {Name} & Co.
    {Name} Inc.
    {Name} Ltd.
    {Name} and co.
opener
    {Clause}
    {Clause}
    They {said} that {clause}
    It seems that {clause}
    Then {clause}
    However, {clause}
ellipsis
    {Clause} . . . {clause}.
    {Clause} . . . {filler}, {clause} . . . I {said} so.
    I {said} that . . . I {said} that {clause}.
    {Clause} ... {filler}, {clause}...{clause}.
    {Clause} . . . .|{Clause}.
    {Clause}....|{Clause}.
    "{Clause} . . . {clause}. . . ."|{Clause}.
    "{Clause} [...]" ({Name} {n}).
    {Clause}.|. . . {Clause}.
list
    {items}
    {Clause}.|{items}
    {Clause}:|{items}
items
    1. {item}|2. {item}
    1. {item}|2. {item}|3. {item}|4. {item}
    1) {item}|2) {item}|3) {item}
    1.) {item}|2.) {item}|3.) {item}
    (1) {Clause}.|(2) {Clause}.
    a. {item}|b. {item}|c. {item}
    a) {Clause}.|b) {Clause}.
    • {item}|• {item}|• {item}
    • 7. {item}|• 8. {item}
    ⁃4. {item}|⁃5. {item}
item
    {Clause}.
    {Clause}.
    {Clause}
    The {word} {word}
aside
    {Name} ({Clause}.) {said} that {clause}.
    {Clause} ({clause}!) and {clause}.
    {Clause} ({Clause}?), but {clause}.
    {Clause}.|({Clause}.)|{Clause}.
    {Clause} at {Name}! in the {word} {word}.
exclaimed
    {Clause}{marks}|{Clause}{stop}
    {cry}{marks}|{Clause}{stop}
"""

# Rules of single words, with commas between the choices.
_WORDS = """
mark: ?, !, ?, !, ?!
marks: !!, ??, !?, ?!, !!!
stop: ., ., ?, !
said: said, asked, cried, called, whispered, replied, yelled, demanded, muttered, wondered, added, \
snapped, exclaimed, laughed, gasped, insisted, shouted, answered, sighed, roared, inquired, wrote
acted: turned away, nodded, looked at the floor, did not move, closed the door, smiled, was silent
manner: quietly, at last, again, with a grin, from the doorway, to the others, over the noise
pronoun: he, she, they, the boy, her mother, someone, the old man
signal: See, See also, Cf., But see, Accord
series: F.2d, F.3d, F.4th, F. Supp., F. Supp. 3d, S. Ct., L. Ed. 2d, N.E.2d, P.3d, So. 2d, \
Cal. App. 4th, Fed. Appx., A.2d, N.Y.S.2d
court: 9th Cir., 2d Cir., 5th Cir., D.C. Cir., Fed. Cir., S.D.N.Y., E.D. Va., W.D. Tex., D. Mass., \
C.D. Cal., Tex. Ct. App., N.J. Super. Ct., M.D. Fla.
code: U.S.C., C.F.R., U.S.C.A., Ill. Comp. Stat., Pa. Cons. Stat.
rules: Fed. R. Evid., Fed. R. Crim. P., Fed. R. App. P., Sup. Ct. R., Cal. Civ. Proc. Code §
roman: I, II, III, IV
journal: J. Biol. Chem., Phys. Rev. Lett., Am. Econ. Rev., Proc. Natl. Acad. Sci., Harv. L. Rev.
page: p. {n}, pp. {n}-{big}, Fig. {d}, fig. {d}, Eq. {d}, ch. {d}, vol. {d}, no. {n}, No. {n}, \
Sec. {d}.{d}, Tab. {d}, para. {n}
title: Mr., Mrs., Ms., Dr., Prof., Rev., Gen., Sen., Rep., Gov., Lt., Col., Sgt., Capt., Hon., \
Fr., Lt. Gen., Judge, Justice
suffix: Jr., Sr., Ph.D., M.D., Esq.
firm: Inc., Co., Corp., Ltd., Bros., L.L.C., S.A.
place: Mt. {Name}, St. {Name}, St. {Name}'s Church, Ft. {Name}, {n} {Name} St., {n} {Name} Ave., \
{n} W. {Name} Blvd., {d}th st., Washington D.C.
time: {time_with_stop}
month: Jan., Feb., Mar., Apr., Aug., Sept., Oct., Nov., Dec.
latin: e.g., i.e., viz., cf., esp., incl.
country: U.S., U.S., U.K., E.U., U.N., U.S.A.
body: Government, Senate, Army, Supreme Court, Department of {Name}, Embassy, government, economy
unit: lb., oz., ft., min., sq. ft., gal., cm., km., kg., in., hrs., tbsp.
link: of, of, of, per, and, or, from, in the, to the, on the
filler: well, you know, I mean, that is, oh
cry: Hello, No, Look, Really, Oh dear, What, Good morning
"""


def _parsed() -> dict[str, list[str]]:
    rules: dict[str, list[str]] = {}
    for line in _RULES.strip().splitlines():
        if line.startswith(" "):
            rules[next(reversed(rules))].append(line.strip())
        else:
            rules[line] = []
    words = (line.split(": ", 1) for line in _WORDS.strip().splitlines())
    return rules | {name: choices.split(", ") for name, choices in words}


GRAMMAR = _parsed()
