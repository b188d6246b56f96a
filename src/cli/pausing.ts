// The shared definition of `pause` and `resume`.
import { isPaused, pauseEverywhere, pauseRepo, readPause } from '../client/pause.ts';
import { findRepository } from '../client/repository.ts';
import { MemhubError } from '../protocol/errors.ts';
import { type Command, defineCommand } from './command.ts';
import { lines } from './style.ts';

export function pauseCommand(name: 'pause' | 'resume', purpose: string): Command {
  const paused = name === 'pause';
  return defineCommand({
    purpose,
    args: { repo: { type: 'boolean', description: 'Only in this repository' } },
    examples: [`memhub ${name}`, `memhub ${name} --repo`],
    async run({ args, caller }) {
      const place = findRepository(caller.cwd)?.place;
      if (args.repo && !place)
        throw new MemhubError(
          'invalid_input',
          'This folder is in no git repository.',
          'Run it inside one, or leave out --repo.',
        );
      if (!args.repo) pauseEverywhere(paused);
      // A plain `resume` should work wherever it is typed.
      if (place && (args.repo || !paused)) pauseRepo(place, paused);
      const { everywhere, repos } = readPause();
      return { paused: isPaused(place ?? {}), everywhere, repos: repos.map(({ repo }) => repo) };
    },
    text({ paused: here, everywhere, repos }) {
      if (everywhere) return 'Paused everywhere: hooks send no prompts or commands. `memhub resume` ends it.';
      if (here) return 'Paused in this repository: hooks send no prompts or commands. `memhub resume` here ends it.';
      return lines('memhub is on.', repos.length > 0 && `Still paused in: ${repos.join(', ')}`);
    },
  });
}
