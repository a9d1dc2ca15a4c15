// The page in Chinese, by its English sentences. A test holds that none is missing.

export const CHINESE = {
  // New words
  "New words": "新词", "allow phrase": "放行短语", "Stands for": "原词", "nothing else": "无",
  "Category": "类别", "Severity": "严重程度", "rude": "粗鲁", "abusive": "辱骂", "extreme": "极端",
  "Accept": "采纳", "Reject": "驳回", "Take it back": "撤回",
  "In {count} comments, of which {allowed} were allowed.": "出现在 {count} 条评论中，其中 {allowed} 条已放行。",
  "rising ×{times}": "上升 ×{times}", "falling ×{times}": "下降 ×{times}", "steady": "平稳",
  "Moderators rejected its rewrite to “{word}” in {count} comments.": "审核员在 {count} 条评论中否决了把它还原为“{word}”。",
  "Accepted words are written to {file}, which workers reload.": "采纳的词会写入 {file}，各工作进程会自动重新加载。",
  "To accept a word, start the server and the workers with a list of your own: --lexicon bundled --lexicon site.csv": "要采纳新词，请在启动服务器和工作进程时指定自己的词表：--lexicon bundled --lexicon site.csv",
  "Nothing is proposed. Run “decloak discover” on recent comments.": "暂无提议。请对近期评论运行“decloak discover”。",
  "“{surface}” is in the lexicon now.": "“{surface}”已加入词表。",
  "“{surface}” will not be proposed again.": "不会再提议“{surface}”。",

  // The records' words
  "normal": "正常", "offensive": "辱骂", "hate": "仇恨", "unassessed": "未评估",
  "allow": "放行", "review": "待审", "block": "屏蔽", "hide": "隐藏", "ban": "封禁",
  "threat": "威胁", "doxxing": "开盒", "sexual": "性骚扰", "appeal": "申诉", "spot check": "抽检", "pile-on": "围攻",
  "insult": "侮辱", "slur": "蔑称", "profanity": "脏话", "neutral": "中性",
  "general": "一般", "race": "种族", "gender": "性别", "region": "地域", "religion": "宗教", "sexuality": "性取向", "disability": "残障",
  "written openly": "未伪装", "homophone": "谐音", "pinyin": "拼音", "initials": "首字母", "read aloud": "数字谐音",
  "emoji": "表情", "split": "拆字", "lookalike": "形近字", "swap": "调序", "omission": "漏字", "noise": "插入符号",
  "repeat": "重复", "leetspeak": "字符替换", "styled": "变体字", "alias": "别称", "mixed": "混合",
  "kept": "采纳", "dropped": "排除",

  // The frame
  "Views": "视图", "Queue": "队列", "Live": "实时", "Authors and threads": "用户与话题", "Check": "检测", "Look up": "查询",
  "Sign in": "登录", "Sign out": "退出", "Unlock": "进入",
  "Your moderator key, or the server's API key": "你的审核员密钥，或服务器的 API 密钥",
  "The key was not accepted.": "密钥无效。",
  "The server does not answer.": "服务器没有响应。",
  "The database does not answer.": "数据库没有响应。",
  "Trying again…": "正在重试…",
  "Kafka is interrupted, so new comments may be missing.": "Kafka 已中断，可能收不到新评论。",
  "Keep working: decisions are saved, and are sent when it is back. Waiting to be sent: {count}.":
    "可以继续审核：结果已保存，恢复后会自动发送。待发送：{count} 条。",
  "The queue is off.": "队列未启用。",
  "Show abusive text": "显示辱骂内容", "just now": "刚刚", "None yet.": "暂无。",

  // Saving
  "Not saved yet": "尚未保存", "Saving…": "正在保存…", "Saved": "已保存", "Retry": "重试", "Discard": "放弃",
  "Another moderator holds this comment.": "另一位审核员正在处理这条评论。",
  "Someone has already decided this comment.": "这条评论已有人处理。",
  "This comment has left the queue.": "这条评论已不在队列中。",
  "You made this decision, so another moderator must hear the appeal.": "原决定是你作出的，申诉须由其他审核员处理。",
  "This decision has since been appealed or replaced.": "该决定已被申诉或更改。",
  "This comment is no longer stored.": "这条评论已不再保存。",
  "No comment with this id is stored. Most allowed comments are not.": "没有保存这个 ID 的评论。放行的评论大多不会保存。",

  // The queue
  "Review queue": "审核队列", "Comment to decide": "待审评论",
  "Kind": "类型", "Every kind": "全部类型", "Label": "标签", "Every label": "全部标签",
  "Language": "语言", "Every language": "全部语言", "Chinese": "中文", "English": "英文", "Other languages": "其他语言",
  "Remove this filter": "取消此筛选",
  "Allow": "放行", "Block": "屏蔽", "Skip": "跳过", "Undo": "撤销", "Note": "备注", "Add a note (N)": "添加备注（N）",
  "Allow as normal": "放行，标为正常", "Block as offensive": "屏蔽，标为辱骂", "Block as hate": "屏蔽，标为仇恨",
  "Reject {surface} → {word}": "还原有误：{surface} → {word}", "Rewrite rejected": "已标记还原有误",
  "Undone: {what} · {id}": "已撤销：{what} · {id}",
  "The queue is empty": "队列已清空", "Nothing for you right now": "暂时没有可处理的评论",
  "New comments appear here as they arrive.": "有新评论时会自动显示在这里。",
  "Nothing that is free matches these filters.": "没有符合筛选条件且无人处理的评论。",
  "What is left is with other moderators, was skipped, or is an appeal of your own decision.":
    "剩下的评论正由他人处理、已被你跳过，或是对你的决定的申诉。",
  "Bring back the {count} that you skipped": "找回跳过的 {count} 条",
  "in": "来自", "Restored": "还原后", "In reply to": "回复的是", "In reply to {author}": "回复 {author}",
  "Other versions of this comment": "这条评论的其他版本", "Why it is here": "送审原因", "Author": "作者",
  "Other abusive comments in {days} days: {count}.": "{days} 天内另有 {count} 条违规评论。",
  "No other abusive comments in {days} days.": "{days} 天内没有其他违规评论。",
  "Allowed by moderators: {count}.": "经审核放行 {count} 条。",
  "Progress": "进度", "Left": "剩余", "Done today": "今日已审", "By you": "我已审",
  "Waiting": "等待中", "Previous": "上一页", "Next": "下一页", "open now": "正在查看", "Nothing is waiting.": "没有等待中的评论。",
  "How the model is doing": "模型表现", "needs spot checks": "抽检样本不足",
  "Blocks that were right": "屏蔽正确的比例", "Abuse that was caught": "违规被发现的比例",
  "Precision and recall, from decisions on {allow} allowed, {review} reviewed and {block} blocked comments of the last {days} days. Ranges are 95% intervals.":
    "精确率与召回率，依据近 {days} 天的人工结果：放行 {allow} 条、送审 {review} 条、屏蔽 {block} 条。范围为 95% 区间。",

  // Reasons
  "Appealed: “{reason}”": "申诉理由：“{reason}”", "Appealed, with no reason given.": "收到申诉，未说明理由。",
  "{moderator} decided on {time}: {action}.": "{moderator} 于 {time} 决定：{action}。", "Their note: “{note}”": "当时的备注：“{note}”",
  "It was picked at random, to measure the model. The verdict is hidden so that it cannot sway you.":
    "这是为评估模型而随机抽取的评论。模型的判定已隐藏，以免影响你的判断。",
  "It is too long to be read, so nothing in it was checked.": "评论过长，无法读取，内容未经检测。",
  "Some or all of it is in a language that the model cannot read.": "部分或全部内容使用了模型无法识别的语言。",
  "It has so many possible disguises that not all were checked.": "疑似伪装太多，未能全部检测。",
  "It could not be read in full.": "未能完整读取。",
  "It may threaten, urge or wish violence ({chance}).": "可能含有暴力威胁、煽动或诅咒（{chance}）。",
  "It may call for exposing someone's identity or address ({chance}).": "可能在号召曝光他人的身份或住址（{chance}）。",
  "It may degrade someone sexually ({chance}).": "可能含有针对他人的性侮辱（{chance}）。",
  "The model leans towards harmless, with a {chance} chance of abuse.": "模型倾向于认为无害，违规的可能性为 {chance}。",
  "The model reads it as insulting or abusive ({chance}).": "模型认为这是侮辱或谩骂（{chance}）。",
  "The model reads it as an attack on a group ({chance}).": "模型认为这是对某个群体的攻击（{chance}）。",
  "The model reads it as an attack on a group, by {domain} ({chance}).": "模型认为这是基于{domain}的群体攻击（{chance}）。",
  "“{surface}” is a listed word ({category}).": "“{surface}”在词表中（{category}）。",
  "“{surface}” looks like a disguise for “{word}” ({cloak}).": "“{surface}”像是“{word}”的伪装写法（{cloak}）。",
  "No rule of the policy applied, and its default is: {action}.": "未命中任何规则，按默认处理：{action}。",
  "The policy's rule “{rule}” says: {action}.": "命中规则“{rule}”：{action}。",

  // The live stream
  "Verdicts a second": "每秒判定数", "Verdicts by label over the last five minutes": "最近五分钟各标签的判定数",
  "peak {rate}": "峰值 {rate}", "5 minutes ago": "5 分钟前", "now": "现在", "Commonest disguises": "最常见的伪装",
  "Live verdicts": "实时判定", "{count} seen": "已收到 {count} 条", "following": "更新中", "held": "已暂停", "interrupted": "已中断",
  "These are the verdicts of this server's API. Start it with --broker HOST:PORT to see the stream too.":
    "这里是本服务器 API 的判定。启动时加上 --broker HOST:PORT 即可同时查看消息流。",
  "Action": "处置", "Every action": "全部处置", "Cloak": "伪装", "Cloaked or not": "不限伪装", "any cloak": "任意伪装",
  "Pause": "暂停", "Show": "显示", "Hide": "遮住", "Correct": "纠正", "No such verdicts yet.": "暂无符合条件的判定。",
  "Export corrections": "导出纠正记录", "Not exported: {message}": "导出失败：{message}",
  "Right label": "正确标签", "Saved as {label}": "已保存为{label}",

  // Authors and threads
  "Pile-ons": "围攻", "Repeat offenders": "屡次违规的用户", "happening now": "正在发生", "ended": "已结束", "began {time}": "开始于{time}",
  "Threads whose share of abuse has jumped above their usual rate.": "违规比例明显高于平时的话题。",
  "Start the server with --thread-field NAME to watch threads.": "启动服务器时加上 --thread-field NAME 即可监测话题。",
  "Authors with {count} or more abusive comments in {days} days. One that a moderator allowed does not count.":
    "{days} 天内有 {count} 条及以上违规评论的用户。经审核放行的不计入。",
  "Start the server with --author-field NAME to keep authors' records.": "启动服务器时加上 --author-field NAME 即可记录用户。",
  "{abusive} of {comments} comments are abusive ({rate}). Usually: {usual}.": "{comments} 条评论中有 {abusive} 条违规（{rate}），平时为 {usual}。",
  "Review what is waiting": "审核待处理的评论", "by a moderator": "人工",
  "The latest stored comments. Most allowed comments are not stored.": "最近保存的评论。放行的评论大多不会保存。",

  // Shadow runs
  "Shadow runs": "影子运行", "Shadow": "影子", "Live run": "线上", "Period": "时段", "Decision": "审核结果",
  "Last hour": "近 1 小时", "Last 24 hours": "近 24 小时", "Last 7 days": "近 7 天", "All time": "全部时间",
  "Decided or not": "不限是否已审", "Not decided": "未审", "Live was right": "线上正确", "Shadow was right": "影子正确", "Neither": "不分高下",
  "Compare again": "重新对比", "Comparing…": "正在对比…", "Changed": "有变化", "Decide": "处理", "✓ right": "✓ 正确",
  "To try another model, lexicon or policy on live traffic, start decloak run --shadow NAME with it.":
    "要在线上流量中试用另一个模型、词表或策略，请带上它运行 decloak run --shadow NAME。",
  "Compared {count} comments, {time}.": "{time}对比了 {count} 条评论。", "{count} have no live verdict yet.": "另有 {count} 条还没有线上判定。",
  "Which side moderators took": "审核员认同哪一方", "What the shadow would change": "影子会改变什么", "Changed comments": "判定有变化的评论",
  "{action}, with another label or text": "同为{action}，标签或还原不同",
  "In random order. A decision here is enforced like any other.": "顺序随机。在这里作出的决定同样会被执行。",
  "Export CSV": "导出 CSV", "Export JSON Lines": "导出 JSON Lines",

  // Checking a comment
  "Check a comment": "检测一条评论", "Comment": "评论", "Type or paste a comment, in Chinese or English": "输入或粘贴一条中文或英文评论",
  "Checking…": "正在检测…", "rule {rule}": "规则 {rule}", "Written": "原文", "Attended to": "模型关注的部分", "Scores": "得分",
  "Possible disguises": "疑似伪装", "Not assessed.": "未评估。", "and {count} less likely": "另有 {count} 项可能性更低",
  "Nothing here resembles a listed word.": "没有与词表相似的内容。",
  "It is written openly.": "直接写出，未加伪装。", "In this sentence, it is likely to be a disguise.": "结合上下文，很可能是伪装。",
  "Another word was found in the same place.": "同一位置已识别出另一个词。", "It was not weighed.": "未作判断。",
  "It is likelier to mean what it says.": "更可能就是字面意思。",

  // Looking one up
  "Look up a comment": "查询评论", "Comment id": "评论 ID", "Find": "查找", "Now:": "当前：", "waiting in the queue": "在队列中等待",
  "Verdict": "模型判定", "Decided by {moderator}": "{moderator} 作出决定", "Undone by {moderator}": "{moderator} 撤销了决定", "Appealed": "收到申诉",
  "Decide it now": "直接处理", "Or have another moderator look": "或交给其他审核员复核",
  "Appeal": "申诉", "Reason for the appeal": "申诉理由", "The appeal is in the queue.": "申诉已进入队列。",
};
