// For the terminal and the console. The console loads no schema, so this stands apart from them.
export const CHANGE_VERBS = { save: 'save', forget: 'forget', purge: 'erase for good' };
