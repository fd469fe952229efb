from pathlib import Path

import pytest

from dawnpost.agent.context import skills
from dawnpost.doctor.checks import check_context
from dawnpost.doctor.setup import Setup
from tests.support.packs import pack_for, told, toolbox

TABLE = '[assistant]\nrules = "RULES.md"\nskills = "skills"\n'
SKILL = "---\nname: blog-post\ndescription: Publish an article on the company blog. 발행.\n---\n\nBuild, then push.\n"


@pytest.fixture
async def desk(make_desk, tmp_path):
    (tmp_path / "skills/blog-post").mkdir(parents=True)
    (tmp_path / "skills/blog-post/SKILL.md").write_text(SKILL, encoding="utf-8")
    (tmp_path / "RULES.md").write_text("Never deploy on Fridays.")
    return await make_desk(TABLE)


async def findings(desk):
    return [(each.status, each.says.key) async for each in check_context(Setup(desk, None, None, None))]


async def test_the_rules_are_always_loaded_and_a_skill_is_only_listed(desk):
    text = await told(desk, "hello")
    assert "Never deploy on Fridays." in text and "blog-post: Publish" in text and "then push" not in text


@pytest.mark.parametrize("text", ["write the blog post", "publish my article for the company"])
async def test_the_router_loads_a_skill_by_its_name_or_its_description(desk, text):
    assert (await pack_for(desk, text)).relevant_skills == ("blog-post",)
    assert "Build, then push." in await told(desk, text)


async def test_the_model_loads_a_skill_and_its_files_but_nothing_beside_it(desk, tmp_path):
    (tmp_path / "skills/blog-post/style.md").write_text("Short words.")
    box = await toolbox(desk)
    loaded = await box.run("load_skill", {"name": "blog-post"})
    assert "then push" in loaded.text and "style.md" in loaded.text
    assert "Short words." in (await box.run("load_skill", {"name": "blog-post", "file": "style.md"})).text
    assert (await box.run("load_skill", {"name": "blog-post", "file": "../../RULES.md"})).failed


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp949", "\r")])
async def test_a_skill_reads_the_same_however_it_was_saved(desk, tmp_path, encoding, ending):
    clean = skills.installed(desk.settings)
    (tmp_path / "skills/blog-post/SKILL.md").write_bytes(SKILL.replace("\n", ending).encode(encoding))
    assert skills.installed(desk.settings) == clean


@pytest.mark.parametrize(
    "written",
    [
        "Use when: it's #1",
        "Use when:\n  it's #1  # a comment",
        '"Use when: it\'s \\u00231"',
        "'Use when: it''s #1'",
        ">-\n  Use when:\n\n  it's #1",
    ],
)
def test_a_description_may_be_any_yaml_scalar(written):
    text = f"---\ndescription: {written}\nmetadata:\n  name: other\n---\nBody"
    assert skills.parse(text, Path("folder")) == skills.Skill("folder", "Use when: it's #1", "Body", Path("folder"))


async def test_doctor_warns_when_the_rules_file_bloats(desk, tmp_path):
    assert await findings(desk) == [("ok", "context.in_order")]
    (tmp_path / "RULES.md").write_text("Be kind. " * 400)
    assert await findings(desk) == [("warning", "context.rules_bloated")]


async def test_a_missing_rules_file_and_a_broken_skill_are_reported_and_cost_no_answer(desk, tmp_path):
    (tmp_path / "RULES.md").unlink()
    (tmp_path / "skills/blog-post/SKILL.md").write_text("No front matter")
    assert await findings(desk) == [("warning", "context.skill_undescribed"), ("warning", "tools.no_file")]
    assert (await pack_for(desk, "hello")).skills == ()


def test_many_skills_keep_their_names_and_share_the_room_for_descriptions():
    listed = skills.listing([skills.Skill(f"s{n}", "d" * 1000, "", Path()) for n in range(60)])
    assert (len(listed), sum(len(each.description) for each in listed)) == (60, skills.LISTED_CHARACTERS)
