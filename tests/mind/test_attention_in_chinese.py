"""None of these lines is in the logs that the model was fitted on."""

import pytest

from athena.mind.attention.lines import Line
from athena.mind.attention.replay import replay
from benchmarks import attention_in_groups, group_logs

HER = "乔晚照"
CROWD = ["今天好冷", "有人拼单吗", "刚下班", "这游戏又更新了", "我快递丢了", "困", "明天要下雨", "谁看见我耳机了"]
ANSWERED = [("阿杰", "乔乔 你那还有面吗"), (HER, "有，刚下了一锅，给你留一碗")]


def decide(script, text, *, by="阿杰", crowd=0, names=("乔乔",), wait=10, **fields):
    earlier = [(f"群友{number % crowd}", CROWD[number % len(CROWD)]) for number in range(2 * crowd)]
    lines = [Line(who, 10 * at, said) for at, (who, said) in enumerate([*earlier, *script])]
    lines.append(Line(by, 10 * (len(lines) - 1) + wait, text, **fields))
    return list(replay(lines, {HER: names}, "sociable"))[-1][HER]


@pytest.mark.parametrize("crowd", [0, 2, 8, 28])
@pytest.mark.parametrize(
    "text",
    [
        *["那么晚 不累吗", "你是真人吗", "以后就叫你面姐了", "你摊子几点收啊", "那你会画画吗"],
        *["多少钱一碗", "能加个蛋不", "不要香菜", "妳一個人顧店嗎"],
    ],
)
def test_whoever_she_has_just_answered_goes_on(text, crowd):
    assert decide(ANSWERED, text, crowd=crowd).wake


def test_laughter_in_between_does_not_cut_them_off():
    assert decide([*ANSWERED, ("小王", "哈哈哈哈"), ("小李", "[捂脸]")], "辣不辣", crowd=8).wake


@pytest.mark.parametrize(
    "text",
    [
        *["草", "哈哈哈哈哈", "233", "2333333", "666", "[捂脸]", "", " ", "😂😂", "hhhh", "笑死我了"],
        *["艹哈哈哈[笑哭]", "。。。", "繃不住了", "lol"],
    ],
)
def test_filler_never_wakes_her_by_a_guess(text):
    decision = decide(ANSWERED, text)
    assert (decision.wake, decision.reasons) == (False, ["it is only laughter or filler"])
    assert decide(ANSWERED, text, quotes=HER).wake


@pytest.mark.parametrize("text", ["哈哈哈那你呢", "草莓味的有吗", "？", "好", "66块够吗", "有人帮你看店吗"])
def test_what_only_looks_like_filler_can(text):
    assert decide(ANSWERED, text).wake


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("乔乔", "你们谁看过乔乔的奇妙冒险"),
        ("乔乔", "乔乔的奇妙冒险第七部要出了"),
        ("乔乔", "《乔乔兔》好看"),
        ("千寻", "昨天又看了一遍《千与千寻》"),
        ("小米", "早上喝的小米粥"),
        ("小雨", "外面下小雨了"),
        ("七七", "收拾得七七八八了"),
        ("雪", "明天有暴雪"),
        ("牧濑红莉栖", "@牧濑红莉栖的头号粉丝 晚上打本吗"),
        ("红莉栖", "@牧濑红莉栖的头号粉丝"),
        ("乔乔", "@我爱乔乔 来一下"),
        ("乔乔", "@乔乔在逃公主 来一下"),
        ("iris", "@Iris's-fan hello"),
    ],
)
def test_the_same_characters_in_something_else_are_not_her_name(name, text):
    assert not decide([], text, names=[name]).wake


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *[("乔乔", text) for text in ("乔乔在吗", "乔乔你觉得呢", "问一下乔乔", "乔乔唱首歌", "@乔乔在吗 急")],
        *[("乔乔", text) for text in ("乔乔的生日是哪天", "我喜欢乔乔的性格", "乔乔，你看过乔乔的奇妙冒险吗")],
        ("小米", "小米你喝小米粥吗"),
        ("乔乔", "@乔乔 早"),
        ("雪", "雪，在吗"),
        ("红莉栖", "@红莉栖的头号粉丝 你去问红莉栖"),
        ("iris", "@Iris what do you think"),
    ],
)
def test_her_name_as_a_name_wakes_her(name, text):
    assert decide([], text, names=[name]).reasons == ["her name was used"]


@pytest.mark.parametrize("text", ["你们谁看过乔乔的奇妙冒险", "有没有人会修电脑", "有人去食堂吗"])
def test_a_question_to_the_room_is_not_for_her_even_just_after_she_spoke(text):
    assert not decide(ANSWERED, text).wake


def test_the_platform_can_say_that_a_name_is_someone_elses():
    assert decide([], "@乔乔 二号机 过来").wake
    assert not decide([], "@乔乔 二号机 过来", mentions=("乔乔 二号机",)).wake


@pytest.mark.parametrize("mentions", [(), ("乔晚照的头号粉丝",)])
@pytest.mark.parametrize("crowd", [0, 8])
def test_a_line_that_ats_someone_else_is_for_them(mentions, crowd):
    decision = decide(ANSWERED, "@乔晚照的头号粉丝 你吃不吃", mentions=mentions, crowd=crowd)
    assert (decision.wake, "it is addressed to someone else" in decision.reasons) == (False, True)


def test_a_nickname_that_she_was_given_wakes_her_later():
    later = [(f"群友{number}", text) for number, text in enumerate(CROWD)]
    assert decide([*ANSWERED, ("阿杰", "以后就叫你面姐了"), *later], "面姐今晚一起不", by="小王").wake
    assert not decide([*ANSWERED, *later, ("阿杰", "以后就叫你面姐了")], "面姐今晚一起不", by="小王").wake
    assert not decide([*ANSWERED, ("阿杰", "到点就叫你起床吧"), *later], "起床好难", by="小王").wake


def test_the_same_line_is_likelier_hers_among_few_than_in_a_crowd():
    script = [*ANSWERED, ("小王", "我也饿了")]
    few, many = (decide(script, "你们几点过去", by="小王", crowd=crowd).score for crowd in (0, 20))
    assert few > many + 0.1


def test_others_who_talk_to_each_other_leave_her_asleep():
    script = [*ANSWERED, ("小王", "作业写完没"), ("小李", "还差两题"), ("小王", "哪两题")]
    assert not decide(script, "最后两道大题", by="小李", crowd=8).wake


def test_a_new_subject_after_a_long_silence_is_not_for_her():
    assert not decide(ANSWERED, "今天的晚霞绝美", by="小王", crowd=8, wait=900).wake


@pytest.mark.parametrize("kind", group_logs.KINDS)
def test_she_beats_both_baselines_on_logs_that_were_not_fitted_on(kind):
    f1 = {policy: figures[0] for policy, figures in attention_in_groups.measure(group_logs.load("test", kind)).items()}
    assert f1.pop("Athena") > max(f1.values())
