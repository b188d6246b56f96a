// Chinese for the parts that all pages share, by the English text.
export const common = {
  'Loading…': '正在加载…',
  'Show more': '显示更多',
  Actions: '操作',
  Close: '关闭',
  Undo: '撤销',
  'Undone.': '已撤销。',
  'just now': '刚刚',
  Copy: '复制',
  'Copied.': '已复制。',
  'Selected. Press Ctrl+C or ⌘C to copy it.': '已选中，请按 Ctrl+C 或 ⌘C 复制。',
  'The hub does not answer.': '中枢没有响应。',
  'Try again. For the hub on this machine, run `memhub console`.': '请重试。如果中枢在本机，请运行 `memhub console`。',
  Theme: '主题',
  'System theme': '跟随系统',
  Light: '浅色',
  Dark: '深色',
};
