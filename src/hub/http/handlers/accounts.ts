import { transact } from '../../accounts/actor.ts';
import { createKey, listKeyLimits, listKeys, regenerateKey, revokeKey } from '../../accounts/keys.ts';
import {
  changeKnowledgeBase,
  createKnowledgeBase,
  getKnowledgeBase,
  listKnowledgeBases,
  removeKnowledgeBase,
} from '../../accounts/knowledge-bases.ts';
import {
  addUser,
  changeUser,
  disableUser,
  enableUser,
  removeUser,
  resetPassword,
} from '../../accounts/manage-users.ts';
import { listMembers, removeMember, setMember } from '../../accounts/members.ts';
import { authorize, decideDevice, getDevice } from '../../accounts/sign-in/grants.ts';
import { createConsoleLink, readLink, useLink } from '../../accounts/sign-in/links.ts';
import { changePassword, signIn, signOut } from '../../accounts/sign-in/sessions.ts';
import { listUsers } from '../../accounts/users.ts';
import { dropEventRules } from '../../automation/event-rules.ts';
import { listActivities } from '../../knowledge/audit-trail.ts';
import { allowKb } from '../../memory/approval.ts';
import { viewFor } from '../../memory/scopes.ts';
import { type HandlerGroup, inTransaction } from '../handler.ts';
import type { Services } from '../services.ts';

export const accountsHandlers = ((services: Services) => {
  const { db } = services.database;

  return {
    me: async ({ user: { id, name, role, password_hash }, key }) => ({
      user: { id, name, role, has_password: password_hash !== null },
      key,
    }),
    signIn: (_, input, { clientAddress }) => signIn(db, input, clientAddress()),
    signOut,
    changePassword,
    createConsoleLink: (actor, _, { baseUrl }) => createConsoleLink(actor, baseUrl()),
    readLink: (_, input) => readLink(db, input),
    useLink: (_, input, { clientAddress }) => useLink(db, input, clientAddress()),
    authorize: inTransaction(authorize),
    getDevice,
    decideDevice,
    addUser: (actor, input, { baseUrl }) => addUser(actor, input, baseUrl()),
    listUsers,
    changeUser: (actor, input) => transact(actor, (tx) => changeUser(tx, input, dropEventRules)),
    resetPassword: (actor, input, { baseUrl }) => resetPassword(actor, input, baseUrl()),
    disableUser: inTransaction(disableUser),
    enableUser: inTransaction(enableUser),
    removeUser: (actor, input) => transact(actor, (tx) => removeUser(tx, input, dropEventRules)),
    createKey: inTransaction(createKey),
    listKeys,
    listKeyLimits,
    regenerateKey: inTransaction(regenerateKey),
    revokeKey: inTransaction(revokeKey),
    listActivities,
    createKnowledgeBase: inTransaction(createKnowledgeBase),
    listKnowledgeBases,
    getKnowledgeBase,
    changeKnowledgeBase: inTransaction(changeKnowledgeBase),
    removeKnowledgeBase: inTransaction(removeKnowledgeBase),
    async allowKb(actor, input) {
      const view = await viewFor(actor, input);
      await transact(actor, (tx) => allowKb(tx, input, view));
      return getKnowledgeBase(actor, input);
    },
    listMembers,
    setMember: inTransaction(setMember),
    removeMember: inTransaction(removeMember),
  };
}) satisfies HandlerGroup;
