// Chinese for rules, the audit trail, tasks and installing, by the English text.
export const agents = {};
