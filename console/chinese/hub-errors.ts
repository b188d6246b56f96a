// Chinese for the hub's common messages and hints. A {blank} stands where the hub's source has a ${value}, and
// test/console/hub-errors.test.ts fails when an English text here is no longer in that source. The first match wins.
export const HUB_ERRORS: Record<string, string> = {
  // What is wrong with a field.
  'is missing': '必须填写',
  'is empty': '不能为空',
  'is not valid': '无效',
  'must be text': '必须是文本',
  'must be a number': '必须是数字',
  'must be a whole number': '必须是整数',
  'must be at least {limit}': '不能小于 {limit}',
  'must be at most {limit}': '不能大于 {limit}',
  'must be one of {choices}': '必须是以下之一：{choices}',
  'needs at least {limit} characters': '至少需要 {limit} 个字符',
  'takes at most {limit} characters': '最多 {limit} 个字符',
  'takes at most {limit} items': '最多 {limit} 项',
  "takes letters, digits and, after the first, spaces and . ' · @ _ + -":
    "须以文字或数字开头，其后还可以包含空格和 . ' · @ _ + -",
  'must look like scheme://path, without spaces, <, > or |': '格式应为 scheme://path，且不含空格、<、> 或 |',
  'must be an address such as https://example.com/hook': '必须是网址，例如 https://example.com/hook',
  'is over the limit of 5 MB for one memory; split it': '超过了单条记忆 5 MB 的上限，请拆分',
  'The request is over the limit of {limit}.': '请求超过了 {limit} 的上限。',
  'Send it in smaller batches.': '请分批发送。',

  // Signing in.
  'The name or the password is wrong.': '名称或密码不正确。',
  'An admin can give you a new link.': '管理员可以给你一个新链接。',
  'The current password is wrong.': '当前密码不正确。',
  'There were too many attempts.': '尝试次数过多。',
  'Try again in {minutes} min.': '请在 {minutes} 分钟后重试。',
  'This account is disabled.': '此账号已停用。',
  'An admin can enable it again.': '管理员可以重新启用它。',
  'This link was already used, or has expired.': '此链接已被使用或已过期。',
  'Run `memhub console` again, or ask an admin for a new one.': '请重新运行 `memhub console`，或向管理员索取新链接。',
  'No device is waiting with this code.': '没有设备在等待这个验证码。',
  'Check it, or run `memhub login --device` again: a code lasts 10 minutes.':
    '请核对，或重新运行 `memhub login --device`：验证码 10 分钟内有效。',

  // Users, keys and knowledge bases.
  'Only an admin may do this.': '只有管理员可以执行此操作。',
  'Ask one: `memhub user list` names them.': '请联系管理员：`memhub user list` 会列出他们。',
  'No user is called "{name}".': '没有名为“{name}”的用户。',
  'There is already a user called "{name}".': '已有名为“{name}”的用户。',
  'Choose another name.': '请换一个名称。',
  '{name} is disabled.': '{name} 已停用。',
  'Enable that user first.': '请先启用该用户。',
  "{name} is the hub's first admin, and stays one.": '{name} 是中枢的首位管理员，这一身份不能更改。',
  'To hand that account over, rename it and reset its password.': '如需移交该账号，请将其改名并重置密码。',
  'That key was revoked.': '该密钥已被吊销。',
  'Make one with `memhub key create`.': '请用 `memhub key create` 新建一个。',
  'No knowledge base is called "{kb}".': '没有名为“{kb}”的知识库。',
  'You have: {kbs}. To add one: memhub kb create NAME': '你现有：{kbs}。新建请运行 `memhub kb create NAME`。',
  'A knowledge base is already called "{kb}".': '已有名为“{kb}”的知识库。',
  'You are a {role} of "{kb}", and this needs {article} {least}.': '你在“{kb}”中的权限不足以执行此操作。',
  'One of its owners can change that.': '它的所有者可以更改你的角色。',
  '"{kb}" is a copy from the team\'s hub, and is changed there.': '“{kb}”是团队中枢上的知识库的副本，请到那里修改。',
  '"{kb}" still holds {memories}.': '“{kb}”中还有记忆。',
  'Forget them first; `memhub list --all --kb NAME` shows them.':
    '请先遗忘它们；`memhub list --all --kb NAME` 会列出这些记忆。',
  'The settings or members of "{kb}" have changed meanwhile.': '“{kb}”的设置或成员已在别处被更改。',
  'Nothing was saved. Look at what changed, and save again.': '本次没有保存。请查看变化后再保存。',
  '{name} is not a member of "{kb}".': '{name} 不是“{kb}”的成员。',
  'Everyone writes to "{kb}", so removing {name} would make them a writer.':
    '所有人都可以写入“{kb}”，移除 {name} 反而会让对方获得写入权限。',
  'To shut them out, first share it only with its members.': '要阻止对方访问，请先把共享范围改为“仅成员”。',
  "In a shared knowledge base, {memory} goes into other people's sessions, so only an admin may set it.":
    '在共享知识库中，置顶的记忆和启动上下文会进入其他人的会话，因此只有管理员可以设置。',
  'Keep it in your private one, or ask an admin.': '请把它留在你的私有知识库中，或联系管理员。',

  // Memories and proposals.
  'No memory is called {ref}.': '找不到记忆 {ref}。',
  'Find it with `memhub search` or `memhub list`.': '可以用 `memhub search` 或 `memhub list` 查找。',
  '{ref} was forgotten.': '{ref} 已被遗忘。',
  'Bring it back with `memhub restore {id}`.': '可以用 `memhub restore {id}` 恢复。',
  'This is an edit of version {edited}, and the memory is at version {current}.':
    '你编辑的是第 {edited} 版，而这条记忆已是第 {current} 版。',
  'Another memory has the URI {uri} in the scope {scope} of "{kb}". Nothing was changed.':
    '“{kb}”的同一范围内已有记忆使用 {uri}。没有做任何更改。',
  'Its id is {id}. Edit that one, or forget it and move this one again.':
    '它的 ID 是 {id}。请编辑那一条，或将其遗忘后再移动这一条。',
  'This text is what memhub itself recalled, so it is already stored.':
    '这段文字是 memhub 自己召回的内容，已经保存过了。',
  'Save only what is new.': '请只保存新的内容。',
  'A memory has at most {limit} tags.': '一条记忆最多有 {limit} 个标签。',
  '{uri} cannot be both a document and pinned.': '{uri} 是文档，不能置顶。',
  'That can no longer be undone.': '已无法撤销。',
  "This memory is the repository's file {file}, and only changes with it.":
    '这条记忆是仓库中的文件 {file}，只能随该文件更改。',
  'No open proposal has the id {id}.': '这条提议已被处理，或不存在。',
  '{uri} has changed since this was proposed.': '{uri} 在此提议提出后已有改动。',
  'No past session has the id {id}.': '找不到会话 {id}。',
  '"{text}" is not a day or a period.': '“{text}”不是日期或时间段。',

  // Rules and tasks.
  'The pattern seems to hold a secret, and secrets are not stored.': '模式中似乎含有机密信息，而机密信息不会被保存。',
  'Write * in its place.': '请用 * 代替它。',
  'No rule has the id {id}.': '这条规则已被移除，或不存在。',
  "A webhook's address takes no user name or password; its signature proves the sender.":
    'Webhook 地址不能包含用户名或密码；签名即可证明发送方。',
  'No task has the id {id}.': '找不到任务 {id}。',

  'See `{command}`.': '参见 `{command}`。',
  'Run `memhub doctor`.': '请运行 `memhub doctor`。',
};
