# ruff: noqa: E501
"""Templates for make_chat_expected.py. Each case tries one behaviour of Jinja or Python."""

from typing import Any

VARIABLES: dict[str, Any] = {
    "s": " Héllo, wörld\u2003\x1f",
    "greek": "ΟΔΥΣΣΕΥΣ ΑΣ.Σ ǆ ß İ ﬁ",
    "odd": 'it\'s "so" \\ \n\t\x00\x7f\xa0\xad\u2028é😀\U000e0001',
    "long": "aé世😀" * 40 + "end",
    "n": 7,
    "big": 2**64 - 1,
    "floats": [0.1, -0.0, 1.0, 1e15, 1e16, 1e-4, 1.5e-5, 5e-324, 1.7976931348623157e308],
    "l": [3, 1, 2],
    "d": {"b": 1, "A": [None, True, {}], "items": "mine", "pop": "mine"},
    "people": [{"name": "bo", "age": 3}, {"name": "Al", "age": 3}, {"name": "Cy", "tags": ["x"]}],
    "tree": [{"v": 1, "kids": [{"v": 2}, {"v": 3, "kids": [{"v": 4}]}]}, {"v": 5}],
}

# The expressions of a line are printed as one list, which shows their types too.
EXPRESSIONS = r"""
odd, "it's", 'a"b', none, true, (1,), (), {1: (2, 3)}, missing, range(3), range(9, 0, -2)
floats, big, -5, 1_000, 0x1F, 0o17, 0b11, 1e3, 1.5E-7, 123456789012345678901234567890
'\x41\u00e9\U0001F600\101\q\é', 'a' "b" 'c', d.keys(), d.values(), d.items(), namespace(a=1)
7 // -2, -7 % 3, 7 / 2, 6 / 3, 2 ** 10, 2 ** -1, 2 ** 3 ** 2, -2 ** 2, 7.5 // 2, -7.5 % 2, true + 1
'ab' * 2, 2 * [1], 'a' * -1, [1] + [2], (1,) + (2,), 1 ~ none ~ missing ~ [1], 'a' ~ 2 * 3, +n
1 < 2 < 3, 3 > 2 > 2, 1 == 1.0, true == 1, [1] == (1,), d == d.copy(), 'é' > 'z', [1, 2] < [1, 3]
big > n, big == big, 9007199254740993 == 9007199254740992.0, missing == missing, missing == none
'ö' in s, 4 not in l, 'b' in d, 1 in missing, ('b', 1) in d.items(), 2 in range(3), '' in ''
0 or 'x', 1 and [], '' or none, not [], 1 if 0, 1 if 0 else 2 if 0 else 3, not 1 == 2
s[2], s[-3], s[99], s[2:5], s[-4:], s[::-1], s[1:9:3], l[-1], l[5], l[1:], l[::-2], l.0, l[true]
long[159], long[160:], long[65:70], long[-5:-3], long | length, long.find('end'), range(9)[1::3]
d.b, d['items'], d.items is callable, d.pop, d['pop'], d.zz, l.append, none.x, people.0['get']('age')
s.strip(), s.lstrip(), s.rstrip(), s.strip(' Hé'), s | trim, 'xax' | trim('x'), none | trim
s.split(), s.split('l'), s.split('l', 1), s.rsplit('l', 1), ' a b c '.split(none, 1), ''.split(',')
' a b c '.rsplit(maxsplit=1), odd.splitlines(), 'a\r\nb\n'.splitlines(true), s.partition(',')
s.rpartition('l'), s.rpartition('?'), s.rfind('l'), s.find('l', 5), s.index('w'), s.count('l')
s.startswith(' H'), s.endswith(('x', '\x1f')), s.startswith('é', 2), 'a'.startswith('', 2)
s.replace('l', 'L', 2), 'aé'.replace('', '-'), 121 | replace(1, 3), s.removeprefix(' H')
s.removesuffix('x'), '-'.join(d), 'é'.center(4, '*'), 'é'.ljust(3), 'é'.rjust(3), '-5'.zfill(4)
greek.lower(), greek.upper(), greek.title(), greek.capitalize(), greek.swapcase(), greek.casefold()
"o'neil mc-x (ab)" | title, "o'neil".title(), 'hI' | capitalize, true | lower, 'é' | upper
'²'.isdigit(), '²'.isdecimal(), '½'.isnumeric(), 'é1'.isalnum(), ''.isalpha(), '\x1c'.isspace()
'Ab Cd'.istitle(), 'a1'.islower(), '\u10fc'.islower(), 'É'.isupper(), 'é'.isascii(), '_a'.isidentifier()
'%s|%r|%5s|%-4d|%03d|%+.2f|%x|%e|%g|%%' % ('é', 'é', none, 2.9, -7, 2.675, 255, 1234.5, 1e-5)
'%(b)s' % d, '%s' % l, '%s-%s' | format(1, 2), '%(a)d' | format(a=3), '%.1s' % 'éa'
'{}{{}}{!r}'.format(1, 'a'), '{1}{0[1]}{k.b}'.format(l, 2, k=d), '{:*^7}{:08.3f}'.format('é', -2.5)
'{:,}|{:+d}|{:b}|{:.0%}|{:>4}'.format(1234567, 3, 5, 0.125, 1.5)
d | tojson, odd | tojson, odd | tojson(ensure_ascii=true), floats | tojson, big | tojson
(long ~ odd ~ long) | tojson, ('a' * 15 ~ '"' ~ 'b' * 16 ~ '\\' ~ 'c' * 40 ~ '\x1f') | tojson
('a' * 20 ~ '\x7f' ~ 'b' * 20 ~ 'é' ~ ' ~' * 20) | tojson(ensure_ascii=true)
d | tojson(indent=2), d | tojson(indent='\t', sort_keys=true), l | tojson(indent=0), [] | tojson(0, 2)
d | tojson(separators=(',', ':')), {1: (2,), none: 1.5, false: 0} | tojson, 'inf' | float | tojson
'a\n\nb\n' | indent, 'a\n\nb' | indent(2, true, true), 'a\nb' | indent('> '), 'é' | center(4)
'one two three four' | truncate(9, leeway=0), long | truncate(6, true), s | wordcount
'<a>' | e, '<a>' | safe + '&', '&' + '<a>' | safe, '<' | safe ~ '&', '<' | safe | e, '<' | e is escaped
missing | default(1), none | default(1), '' | d(1, true), missing | length, missing | string
' 1_2 ' | int, '2.9' | int, 'x' | int(4), '0xf' | int(0, 16), -2.9 | int, none | int, '1e2' | float
2.5 | round, 2.675 | round(2), 7 | round, 2.1 | round(0, 'ceil'), 2.99 | round(1, 'floor'), -3 | abs
l | first, s | last, [] | first, d | last, l | reverse | list, 'é1' | reverse, d | list, l | sum
l | sort, ['b', 'A', 'a'] | sort(reverse=true), people[:2] | sort(attribute='age,name'), d | dictsort
l | min, people | max(attribute='name'), [] | max, ['a', 'A', 1, 1.0] | unique | list, d | items | list
people | map(attribute='age', default=0) | list, l | map('string') | join('+'), l | join
people | join(',', attribute='name'), people | map(attribute='tags.0', default='') | list
people | selectattr('age') | list, people | rejectattr('name', 'in', ['bo']) | first, [0, 1] | select | list
l | reject('odd') | list, l | select('>', 1) | list, none | select | list, true if [] | select
l | batch(2, 0) | list, range(7) | slice(3, 0) | list, d | attr('b'), l.index(1), l.count(9)
d.get('zz'), d.get('zz', 1), dict(d, b=2), dict([(1, 2)]), {'a': 1, 'b': 2, 'a': 3}, {}.fromkeys('ab')
d is mapping, d is sequence, s is iterable, missing is iterable, none is iterable, true is number
true is integer, 1.0 is float, 1 is true, none is sameas none, 0 is sameas false, n is divisibleby 7
n is not even, 'a' is lower, n is in [7], n is ge 7, 'trim' is filter, 'odd' is test, range is callable
bos_token, eos_token, unk_token, tools, documents, add_generation_prompt, strftime_now('%%|%z')
"""

STATEMENTS = r"""
{% set x = 1 %}{% for i in l %}{{ x }}{% set x = i %}{{ x }}{% endfor %}{{ x }}
{% for i in l %}{{ x is defined }}{% set x = i %}{% endfor %}{% if 1 %}{% set y = 2 %}{% endif %}{{ y }}
{% for i in l %}[{{ n }}]{% endfor %}{% set n = 1 %}{{ n }}
{% if 0 %}{% set n = 1 %}{% endif %}{{ n }}{% with n = 2, m = n %}{{ n, m }}{% endwith %}{{ n }}
{% set a, (b, c) = 1, 'xy' %}{% set ns = namespace(v=1) %}{% set ns.v, ns.w = c, b %}{{ a, ns }}
{% set ns = namespace(t='', l=[]) %}{% for i in range(400) %}{% set old = ns.t %}{% set ns.t = ns.t ~ i %}{% set ns.l = ns.l + [(old + '!')[-3:]] %}{% endfor %}{{ ns.t, ns.l[-9:] }}
{% set a = long * 3 + 'a' %}{% set b = a + 'b' %}{% set c = a + 'c' %}{{ a[-2:], b[-2:], c[-2:] }}
{% for i in l %}{{ loop.index, loop.index0, loop.revindex, loop.revindex0, loop.first, loop.last, loop.length, loop.previtem, loop.nextitem, loop.cycle('a', 'b'), loop.changed(i > 2), loop }}{% endfor %}
{% for k, v in d | items if v %}{{ k, loop.length, loop.last }}{% endfor %}{% for c in 'é😀' %}<{{ c }}>{% endfor %}
{% set ns = namespace(go=true) %}{% for i in l if ns.go %}{{ i }}{% set ns.go = false %}{% endfor %}
{% for i in range(9) %}{% if i == 1 %}{% continue %}{% elif i == 3 %}{% break %}{% endif %}{{ i }}{% endfor %}
{% for i in missing %}a{% else %}b{% endfor %}{% for i in l %}{% break %}{% else %}c{% endfor %}
{% for node in tree recursive %}({{ loop.depth }}:{{ node.v }}{{ loop(node.kids) }}{{ node.v }}){% endfor %}
{% set g = l | select %}{{ g | first }}{{ g | list }}{{ g | list }}
{% macro m(a, b=a ~ '!') %}{{ a, b }}{% endmacro %}{{ m(1) }}{{ m(b=2) }}{{ m(*[1, 2]) | length }}{{ m(**{'a': 4}) }}
{% macro m(a) %}{{ varargs, kwargs }}{% endmacro %}{{ m(1, 2, k=3) }}{{ m }}
{% macro f(k) %}{{ k }}{{ f(k - 1) if k }}{{ k }}{{ late }}{% endmacro %}{% set late = '.' %}{{ f(3) }}
{% macro box(t) %}<{{ caller(t) }}>{% endmacro %}{% for i in l %}{% call(v) box(i) %}{{ v + i }}{% endcall %}{% endfor %}
{% set t | upper | trim %} a{{ n }} {% set z = 1 %}{% endset %}{{ t, z }}{% filter replace('a', 'b') %}aa{% endfilter %}
{% generation %}{% set z = 1 %}g{{ n, varargs }}{% endgeneration %}{{ z }}{% print n %}
{% set c = cycler('a', 'b') %}{% set j = joiner('|') %}{% for i in l %}{{ j() }}{{ c.next() }}{% endfor %}{{ c.current }}
{% if 0 %}{{ 1 | nonesuch }}{% endif %}{{ 'a' + 'b' + 'c' * 2 }}{{ 1 + 2 - 4 }}{{ '%d' % 1 }}{{ {'a': {'b': 1}} }}
{% raw %}{{ n }}{% if %}{% endraw %}{# {{ n }} #}{{ '}}' }}{ n }
"""

WHITESPACE = [
    "a\n  {% if 1 %}\n  b\n\t{% endif %}\nc\n",
    "a \n {%- if 1 -%} \n b \n {{- n -}} \u2003\n{% endif %}\n\n",
    "  {%+ if 1 +%}\n  {{ n }}\n  x {% endif %}\n  {# c #}\nz {#- c -#} z",
    "a\r\n{% if 1 %}\r\nb\rc{{ 'd\r\ne\\\nf' }}{% endif %}\r\n",
    "{{ n }}  {% if 1 %}\n  {% raw %}\n x\n  {% endraw %}\n{% endif %}",
]

FAILING = r"""
{{ missing.a }}
{{ missing + 1 }}
{{ missing() }}
{{ missing | tojson }}
{{ missing | int }}
{{ 'a' + 1 }}
{{ 'a' + none }}
{{ 'a' + l }}
{{ 1 < 'a' }}
{{ 1 in 'a' }}
{{ 'a' in none }}
{{ l in d }}
{{ 1 // 0 }}
{{ none[1:] ~ n }}{{ d[1:] }}
{{ none | length }}
{{ l | select | length }}
{{ l | select | last }}
{{ l | items | list }}
{{ l.append(1) }}
{{ d.update({}) }}
{{ ''.__class__() }}
{{ s.split('') }}
{{ s.strip(chars='a') }}
{{ ','.join(l) }}
{{ '%s %s' % 1 }}
{{ range(100001) }}
{{ 1 | nonesuch }}
{{ 1 | trim(1, 2) }}
{{ raise_exception('no') }}
{% for x in none %}{% endfor %}
{% for a, b in ['abc'] %}{% endfor %}
{% for x in l %}{% set loop = 1 %}{% endfor %}
{% for x in l %}{% generation %}{% break %}{% endgeneration %}{% endfor %}
{% set d.b = 1 %}
{% macro m() %}{% endmacro %}{{ m(1) }}
{% macro m(a) %}{% endmacro %}{{ m(1, a=1) }}
{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}
{% do l %}
{% if 1 %}
{{ (1 }}
{{ 'a }}
{# a
""".strip().splitlines()

WORKING = [
    *(f"{{{{ [{line}] }}}}" for line in EXPRESSIONS.strip().splitlines()),
    *STATEMENTS.strip().splitlines(),
    *WHITESPACE,
]

CHAT_TEMPLATES = [
    """{{ bos_token }}
{%- if tools is not none %}
  {% for tool in tools %}
tool {{ tool | tojson }}
  {% endfor %}
{% endif %}
{% for document in documents or [] %}
read {{ document.title }}
{% endfor %}
{% for message in messages %}
  {% if message.role not in ['user', 'assistant'] %}{{ raise_exception('Who?') }}{% endif %}
[{{ message.role }}] {{ message.thought }}
  {%- if message.content is string %}{{ message.content }}
  {%- else %}{{ message.content | map(attribute='text', default='?') | join('|') }}
  {%- endif %}{{ eos_token }}
{% endfor %}
{{ '[assistant] ' ~ mood | default('') if add_generation_prompt }}""",
    "{% for m in messages %}<{{ m['content'] | trim }}>{% endfor %}",
    "{% for m in messages %}<{{ m.content | upper }}>{% endfor %}",
]

ASK = {"role": "user", "content": "{{ 1 + 1 }}? "}
PARTS = [{"text": "one"}, {"text": "two "}, {"type": "image"}]


def continued(field: bool | str = True, **message: Any) -> dict[str, Any]:
    return {
        "conversation": [ASK, {"role": "assistant", **message}],
        "continue_final_message": field,
    }


CHATS: list[dict[str, Any]] = [
    {"conversation": [ASK]},
    {"conversation": []},
    {"conversation": [{"role": "ghost", "content": ""}]},
    {"conversation": [ASK], "add_generation_prompt": True, "mood": "calm", "bos_token": "^"},
    {"conversation": [ASK], "tools": [{"z": "<é>", "a": 1.0}], "documents": [{"title": "T"}]},
    {"conversation": [ASK], "tools": ["no"]},
    continued(content="It is "),
    continued(content=""),
    continued(content=None),
    continued(content=PARTS),
    continued(content=PARTS[2:]),
    continued(content=[*PARTS, "bare", ["bare"]]),
    continued(content=[*PARTS, "bare text"]),
    continued(content=[*PARTS, 1]),
    continued("thought", content="", thought="Hm, "),
    {**continued(content="It is"), "add_generation_prompt": True},
]
