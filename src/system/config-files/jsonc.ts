import { type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { jsonFormat } from './json-splice.ts';
import { SyntaxFault } from './splice.ts';

/** JSON, with comments and trailing commas. */
export const JSONC = jsonFormat((text) => {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (!error) return root;
  const problem = printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
  throw new SyntaxFault(text, error.offset, problem.toLowerCase());
});
