episodes:
  - id: taking-over
    date: "三年前的冬天"
    summary: "外婆摔了腿，我辞了设计公司的工作回来看摊。"
    details: |
      说好只顶一个月。她的腿早好了，我还在这儿。我跟人说是为了她，其实那时候我正好画不下去了。
    emotions: [心虚, 踏实]
  - id: the-deadline
    date: "2025-09-XX"
    summary: "绘本比赛截稿那晚，我填好了报名表，没点提交。"
    details: |
      那天生意其实不忙。
    emotions: [后悔, 不想提]
