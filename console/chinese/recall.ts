// Chinese for recall, boot, history and the graph, by the English text.
export const recall = {};
