"""Small templates that show all that they are given, and differ in what they take."""

VARIABLES = "".join(
    f"{{% if {name} is defined %}}{name}={{{{ {name} }}}};{{% endif %}}"
    for name in ["reasoning_effort", "thinking", "mood"]
)
START = (
    "{% if tools %}{{ tools | tojson }}{% endif %}"
    "{% if enable_thinking is defined %}{{ 'think' if enable_thinking else 'answer' }};{% endif %}"
    + VARIABLES
)
STRING = "{{ m.content }}"
PARTS = "{% for part in m.content %}[{{ part.text }}]{% endfor %}"
EITHER = f"{{% if m.content is string %}}{STRING}{{% else %}}{PARTS}{{% endif %}}"
NO_LATER_SYSTEM = (
    "{% if m.role == 'system' and not loop.first %}{{ raise_exception('late') }}{% endif %}"
)


def parts_only_if(condition: str) -> str:
    return f"{{% if {condition} %}}{EITHER}{{% else %}}{STRING}{{% endif %}}"


def template(content: str) -> str:
    return (
        START + "{% for m in messages %}<s>{{ m.role }}{{ m.tool_call_id }}:"
        "{% if m.reasoning_content is defined %}({{ m.reasoning_content }}){% endif %}"
        "{% if m.tool_calls %}{{ m.tool_calls | tojson }}{% endif %}" + content + "</s>{% endfor %}"
        "{% if add_generation_prompt %}<s>assistant:{% endif %}"
    )


TEMPLATES = {
    "strings": template(STRING),
    "strings_or_parts": template(EITHER),
    "only_parts": template(f"{{% if m.role == 'tool' %}}{STRING}{{% else %}}{PARTS}{{% endif %}}"),
    "parts_of_user": template(parts_only_if("m.role == 'user'")),
    "no_parts_of_tool": template(parts_only_if("m.role != 'tool'")),
    "no_later_system": template(NO_LATER_SYSTEM + STRING),
    "parts_and_no_later_system": template(NO_LATER_SYSTEM + EITHER),
    "knows_developer": template("{{ '!' if m.role == 'developer' }}" + EITHER),
}
