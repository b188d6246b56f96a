import type { Tool } from '../tool.ts';
import { claudeMem } from './claude-mem.ts';
import { engram } from './engram.ts';
import { mcpMemoryService } from './mcp-memory-service.ts';
import { mem0 } from './mem0.ts';
import { serverMemory } from './server-memory.ts';

/** claude-mem comes before engram, whose lists have the same names. */
export const TOOLS: Tool[] = [claudeMem, engram, mem0, mcpMemoryService, serverMemory];
