// Templates that would bring down whatever ran them. Each is within the limit of 64 KiB.

/** Template text that makes one assignment many times. */
export const repeated = (times, step) =>
  `{% for _ in range(${times}) %}{% set ${step} %}{% endfor %}`;

const nested = `n.list = ${"[".repeat(30)}n.list${"]".repeat(30)}`;

/** By name: the template, and the cause that its operator is told. */
export const RUNAWAYS = {
  "a namespace that holds itself": [
    "{% set n = namespace() %}{% set n.me = n %}{{ n }}",
    /too deep/,
  ],
  "6,000 elifs": [`{%if a%}${"{%elif a%}".repeat(6000)}{%endif%}`, /too deep/],
  "a sum of 30,000 terms": [`{{ 1${"+1".repeat(30_000)} }}`, /too deep/],
  "a chain of 15,000 filters": [`{{ 1${"|abs".repeat(15_000)} }}`, /too deep/],
  "a list nested 30,000 deep": [
    `{% set n = namespace(list=[]) %}${repeated(1000, nested)}{{ n.list }}`,
    /too deep/,
  ],
  "a long loop": [repeated(99_999, "a = 1"), /out of fuel/],
  "one comparison of 2^60 items": [
    "{% set n = namespace(a=[], b=[]) %}" +
      `${repeated(60, "n.a = [n.a, n.a]")}${repeated(60, "n.b = [n.b, n.b]")}{{ n.a == n.b }}`,
    /out of fuel/,
  ],
  "a string of 100 MB": ['{{ (["x" * 100000] * 1000) | join | length }}', /out of memory/],
  "a page of 2.4 MB": [`{% for _ in range(40) %}${"x".repeat(60_000)}{% endfor %}`, /too large/],
  "a call that makes MiniJinja panic": [
    "{% for _ in [1] %}{{ loop.cycle() }}{% endfor %}",
    /the template failed: .*zero/,
  ],
};
