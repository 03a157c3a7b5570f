"""Seeded PRISM programs that lean on renaming, and on one name meaning several things."""

import random
import re
from dataclasses import dataclass, field

FUNCTIONS = {"min": "max", "max": "min", "floor": "ceil", "ceil": "floor"}
NAME = re.compile(r"[A-Za-z_]\w*")
ACTION = re.compile(r"^(\s*\[)(\w*)(\].*->.*)$")


@dataclass
class Program:
    ours: str
    # Storm has no copies of copies and no renamed functions, so it gets one renaming, or a plain module.
    storms: str
    # By name: ours, and one of Storm's with the same value.
    properties: dict[str, tuple[str, str]]


@dataclass
class Module:
    name: str
    variables: list[str]
    body: list[str]
    origin: "Module | None" = None
    renaming: dict[str, str] = field(default_factory=dict)


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.constants = {f"c{i}": self.random.choice([0.5, 1.5, 2.0, 3.25]) for i in range(4)}
        self.formulas = {}  # By name: whether it is a truth value, and its text.
        self.tops = {}  # By variable: its greatest value, or None for a Boolean.
        self.globals = self.add_variables(self.random.randrange(2))
        self.own = [self.add_variables(self.random.randint(1, 2)) for _ in range(self.random.randint(1, 2))]
        for i in range(self.random.randint(1, 4)):
            is_truth = self.random.random() < 0.5
            self.formulas[f"f{i}"] = is_truth, self.truth(2) if is_truth else self.rate(2)
        self.actions = self.random.sample([*self.formulas, *self.constants, "v0", "m0", "go", "stop"], 4)

    def add_variables(self, count):
        names = [f"v{len(self.tops) + i}" for i in range(count)]
        self.tops.update({name: self.random.choice([None, 1, 2]) for name in names})
        return names

    def formula(self, is_truth):
        names = [name for name, (kind, _) in self.formulas.items() if kind == is_truth]
        return self.random.choice(names) if names and self.random.random() < 0.5 else None

    def whole(self, depth):
        name = self.random.choice(list(self.tops))
        plain = f"({name} ? 1 : 0)" if self.tops[name] is None else name
        if depth == 0:
            return plain
        other = self.whole(depth - 1)
        forms = [plain, f"{plain} + {other}", f"mod({plain} + {other}, 2)", f"{plain} * 2 + {other}"]
        forms += [f"min({plain}, {other})", f"max({plain}, {other})", f"floor({plain} / 2)", f"ceil({plain} / 2)"]
        return self.random.choice(forms)

    def truth(self, depth):
        name = self.random.choice(list(self.tops))
        relation = self.random.choice(["=", "!=", "<", "<=", ">", ">="])
        plain = name if self.tops[name] is None else f"{self.whole(depth and 1)} {relation} {self.random.randrange(3)}"
        if depth == 0 or self.random.random() < 0.3:
            return self.formula(True) or plain
        a, b = self.truth(depth - 1), self.truth(depth - 1)
        return self.random.choice([f"{a} | {b}", f"{a} & {b}", f"!({a})", f"({a} => {b})", f"(({a}) <=> ({b}))"])

    def rate(self, depth):
        constant = self.random.choice(list(self.constants))
        if depth == 0 or self.random.random() < 0.3:
            return self.formula(False) or constant
        a, b = self.rate(depth - 1), self.rate(depth - 1)
        forms = [f"{a} + {b} * {constant}", f"{a} / {constant} / 2", f"min({a}, {b})", f"max({a}, {b})"]
        forms += [f"({self.truth(1)} ? {a} : {b})", f"{constant} * (1 + {self.whole(1)})", f"pow({constant}, 2)"]
        return self.random.choice(forms)

    def update(self, variables):
        def target(name):
            top = self.tops[name]
            if top is None:
                return self.random.choice([f"!{name}", f"!{name}", f"({self.truth(1)})"])
            return f"mod({name} + 1 + {self.random.choice(['0', self.whole(1)])}, {top + 1})"

        chosen = self.random.sample(variables, self.random.randint(1, len(variables)))
        return f"{self.rate(2)} : " + " & ".join(f"({name}' = {target(name)})" for name in chosen)

    def declaration(self, name):
        top = self.tops[name]
        start = self.random.choice(["true", "false"]) if top is None else self.random.randint(0, top)
        return f"{name} : {'bool' if top is None else f'[0..{top}]'} init {start};"

    def original(self, number, variables):
        body = [self.declaration(name) for name in variables]
        for command in range(self.random.randint(2, 4)):
            action = self.random.choice(self.actions) if command and self.random.random() < 0.6 else ""
            movable = variables + ([] if action else self.globals)
            updates = " + ".join(self.update(movable) for _ in range(self.random.randint(1, 2)))
            body.append(f"[{action}] {self.truth(1) if command else 'true'} -> {updates};")
        return Module(f"m{number}", variables, body)

    def substituted(self, line, renaming):
        """What a renaming means: formulas are expanded first, but not in the place of an action."""

        def value(match):
            name = match[0]
            return f"({NAME.sub(value, self.formulas[name][1])})" if name in self.formulas else renaming.get(name, name)

        if parts := ACTION.match(line):
            return parts[1] + renaming.get(parts[2], parts[2]) + NAME.sub(value, parts[3])
        return NAME.sub(value, line)

    def copy(self, number, of):
        fresh = [f"v{len(self.tops) + i}" for i in range(len(of.variables))]
        renaming = dict(zip(of.variables, fresh, strict=True))
        for old, new in renaming.items():
            self.tops[new] = self.tops[old]
        for outside in [name for name in self.tops if name not in of.variables + fresh + self.globals]:
            alike = [name for name, top in self.tops.items() if top == self.tops[outside]]
            if self.random.random() < 0.3:
                renaming[outside] = self.random.choice(alike)
        for constant in self.random.sample(list(self.constants), self.random.randrange(3)):
            renaming[constant] = self.random.choice(list(self.constants))
        for action in self.actions:
            if action in ("go", "stop", "m0") and self.random.random() < 0.5:
                renaming[action] = self.random.choice(["go", "stop", f"own{number}"])
        if self.random.random() < 0.15:
            function = self.random.choice(list(FUNCTIONS))
            renaming[function] = FUNCTIONS[function]
        return Module(f"m{number}", fresh, [self.substituted(line, renaming) for line in of.body], of, renaming)

    def text_of(self, module, for_storm):
        origin, renaming = module.origin, module.renaming
        while for_storm and origin and origin.origin:
            composed = {old: renaming.get(new, new) for old, new in origin.renaming.items()}
            origin, renaming = origin.origin, renaming | composed
        if not origin or (for_storm and renaming.keys() & FUNCTIONS):
            return "\n  ".join([f"module {module.name}", *module.body]) + "\nendmodule"
        pairs = ", ".join(f"{old} = {new}" for old, new in renaming.items())
        return f"module {module.name} = {origin.name} [{pairs}] endmodule"

    def write(self):
        head = ["ctmc", *(f"const double {name} = {value};" for name, value in self.constants.items())]
        head += [f"global {self.declaration(name)}" for name in self.globals]
        head += [f"formula {name} = {text};" for name, (_, text) in self.formulas.items()]
        modules = [self.original(number, variables) for number, variables in enumerate(self.own)]
        for _ in range(self.random.randint(1, 3)):
            if len(self.tops) < 7:
                modules.append(self.copy(len(modules), self.random.choice(modules[-2:])))

        label, reward, first = self.random.sample([*self.formulas, *self.constants, "v0", "go"], 3)
        used = sorted({parts[2] for module in modules for line in module.body if (parts := ACTION.match(line))})
        tail = [f'label "{label}" = {self.truth(2)};', f'rewards "{reward}"', f"  {self.truth(1)} : {self.rate(1)};"]
        tail += [f"  [{self.random.choice(used)}] {self.truth(1)} : {self.rate(1)};", "endrewards"]
        questions = {
            first: f'P=? [ {self.truth(1)} U<=0.5 "{label}" ]',
            "steady": f'S=? [ "{label}" | {self.truth(1)} ]',
            "gain": f'R{{"{reward}"}}=? [ C<=0.5 ]',
            "late": f"P=? [ F[0.25,0.5] {self.truth(2)} ]",
        }
        properties = {name: (text, text) for name, text in questions.items()}
        properties["again"] = f'"{first}" + 0 * c0', questions[first]
        properties["kept"] = f'1 - P=? [ G<=0.5 !"{label}" ]', f'P=? [ F<=0.5 "{label}" ]'
        texts = ["\n".join([*head, *(self.text_of(each, storm) for each in modules), *tail]) for storm in (False, True)]
        return Program(*texts, properties)


def random_program(seed):
    return Writer(seed).write()
