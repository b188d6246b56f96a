// Chinese for accounts, sharing and signing in, by the English text.
export const accounts = {
  'This machine is not in step with your team’s hub. `memhub status` says why.':
    '这台机器尚未与团队的中枢同步。运行 `memhub status` 可以查看原因。',
  // Signing in.
  'Sign in': '登录',
  'Sign out': '退出登录',
  'This browser is signed out. The hub did not answer, and ends the session by itself within a week.':
    '此浏览器已退出登录。中枢没有响应，该登录将在一周内自动失效。',
  Password: '密码',
  'Current password': '当前密码',
  'New password ({count} characters or more)': '新密码（至少 {count} 个字符）',
  'Set the password': '设置密码',
  'The password is set.': '密码已设置。',
  'Changing it signs out your other browsers. Your keys keep working.':
    '修改密码后，你在其他浏览器中的登录会退出。密钥不受影响。',
  'No password? On a machine that is set up, `memhub console` signs you in. Or ask an admin for a link.':
    '没有密码？在已设置好的机器上运行 `memhub console` 即可登录，也可以向管理员索取链接。',
  'This link does not work': '此链接无效',
  'Continue as {name}': '以 {name} 的身份继续',
  'Sign in with a password': '用密码登录',
  'Welcome to your hub': '欢迎使用你的中枢',
  'Choose a name and a password for its first admin.': '请为首位管理员设置名称和密码。',
  'Create the account': '创建账号',
  'Choose a password': '设置密码',
  'Save and sign in': '保存并登录',
  'Switch to {name}?': '切换到 {name}？',
  'You are signed in as {name}.': '你当前以 {name} 的身份登录。',
  'Sign in as {name}': '以 {name} 的身份登录',
  Stay: '不切换',

  // Approving a command line or a device.
  'It gets a key with all of {name}’s permissions. You can revoke it under Keys.':
    '它将获得一个拥有 {name} 全部权限的密钥。你可以在“密钥”页吊销它。',
  Approve: '批准',
  Deny: '拒绝',
  'This request is not from this machine': '此请求并非来自本机',
  'Run `memhub login` again.': '请重新运行 `memhub login`。',
  'Sign in the command line?': '允许命令行登录？',
  'Approve only if you have just run `memhub login` or `memhub setup` on this machine.':
    '仅当你刚在本机运行了 `memhub login` 或 `memhub setup` 时才批准。',
  'It identifies itself as {name}.': '它自称为 {name}。',
  Approved: '已批准',
  'Go back to the terminal. You can close this page.': '请回到终端。此页面可以关闭了。',
  Denied: '已拒绝',
  'No key was issued to that device.': '没有向该设备发放密钥。',
  'Sign in this device?': '允许这台设备登录？',
  'Approve only if your own terminal shows this code. If someone sent it to you, deny it.':
    '仅当你自己的终端显示此验证码时才批准。如果是别人发给你的，请拒绝。',
  '{name} asked from {address}, {time}.': '{name} 从 {address} 发出请求（{time}）。',
  'Sign in a device': '登录设备',
  'Type the code that `memhub login` shows.': '请输入 `memhub login` 显示的验证码。',
  'Go on': '继续',
  Code: '验证码',

  // Knowledge bases and their members.
  'Agents recall from all of these. They save to your default one, which is never shared, unless you name another.':
    '智能体会从所有这些知识库中召回。除非另行指定，它们会保存到你的默认知识库，该知识库永不共享。',
  'This is the hub on your own machine. What you add here does not reach your team: do that in its console, which `memhub console --team` opens.':
    '这是你本机上的中枢。在此页添加的内容不会同步给团队，如有需要，请运行 `memhub console --team`，到团队的控制台添加。',
  'This is your team’s knowledge base, and this machine keeps a copy in step with it. Its name, sharing and members are changed on the team’s hub: `memhub console --team` opens it.':
    '这是团队的知识库，本机保存着一份与之同步的副本。它的名称、共享范围和成员需要在团队中枢上修改：运行 `memhub console --team` 即可打开。',
  'No knowledge bases': '没有知识库',
  Create: '创建',
  Description: '描述',
  'Shared with': '共享范围',
  'Only its owner': '仅所有者',
  'Its members': '仅成员',
  'Everyone reads': '所有人可读',
  'Everyone reads and writes': '所有人可读写',
  'Your team, from its hub': '团队（来自团队中枢）',
  'your default': '默认',
  'Your role': '你的角色',
  'Your role: {role}': '你的角色：{role}',
  '{field} was changed elsewhere to “{text}”. Saving again replaces that.':
    '{field}已在别处改为“{text}”。再次保存会覆盖它。',
  'Everyone else loses access, and its members are removed.': '其他所有人都将无法访问，现有成员也会被移除。',
  'Remove it': '移除知识库',
  'Remove {name}?': '移除 {name}？',
  Members: '成员',
  'No members': '没有成员',
  'Only you can read it. Adding a member shares it with them.': '只有你能读取。添加成员即会与对方共享。',
  'A reader recalls, a writer also saves and edits, and an owner also decides who is a member.':
    '只读成员可以召回，可写成员还可以保存和编辑，所有者还可以管理成员。',
  'Everyone has access, and admins are owners. A member has the role given here in place of everyone’s.':
    '所有人都可以访问，管理员是所有者。成员以此处指定的角色为准。',
  'Add member': '添加成员',
  'Choose…': '请选择…',
  'Role of {name}': '{name} 的角色',
  reader: '只读',
  writer: '可写',
  owner: '所有者',
  Leave: '退出',
  'Leave this knowledge base?': '退出这个知识库？',
  'Remove {name}? They keep the access that everyone has.': '移除 {name}？对方仍保留所有人都有的权限。',

  // Users.
  'No users': '没有用户',
  'Add a colleague, and send them their link.': '添加同事，然后把链接发给对方。',
  'An admin adds and removes users.': '用户由管理员添加和移除。',
  'Add user': '添加用户',
  'A name or an e-mail address': '姓名或电子邮箱',
  'With this link {name} sets a password. It works once, until {day}.':
    '{name} 可以通过此链接设置密码。链接只能使用一次，有效期至 {day}。',
  member: '成员',
  admin: '管理员',
  you: '你',
  'no password yet': '尚未设置密码',
  disabled: '已停用',
  Added: '添加时间',
  'New link': '新链接',
  Enable: '启用',
  Disable: '停用',
  'Disable {name}? They are shut out until you enable them, and lose nothing.':
    '停用 {name}？重新启用之前对方无法访问，但不会丢失任何数据。',
  'Remove {name}? Their keys stop working, and nobody can read their private memories.':
    '移除 {name}？对方的密钥将失效，其私有记忆将无人能读取。',

  // Keys.
  'Keys of {name}': '{name} 的密钥',
  'No keys yet': '还没有密钥',
  '`memhub login` creates a key for each machine. Create one here for a script or for CI.':
    '`memhub login` 会为每台机器创建密钥。脚本或 CI 使用的密钥可以在这里创建。',
  'Create key': '创建密钥',
  'What it is for': '用途',
  Access: '访问范围',
  Everything: '全部',
  'Only {name}': '仅 {name}',
  'Only the LLM gateway': '仅 LLM 网关',
  'One knowledge base': '一个知识库',
  Made: '创建时间',
  'Copy the key “{name}” now. It is not shown again.': '请立即复制密钥“{name}”，它不会再次显示。',
  Regenerate: '重新生成',
  'Replace “{name}”? The old key stops working at once.': '替换“{name}”？旧密钥将立即失效。',
  Revoke: '吊销',
  'Revoke “{name}”? It stops working at once.': '吊销“{name}”？它将立即失效。',
  revoked: '已吊销',
};
