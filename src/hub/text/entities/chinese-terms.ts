// Chinese marks no names. A term is known by the noun that ends it: 订单服务, 幂等键, 连接池.
import { isEveryday } from '../commonness.ts';
import { segment } from '../segment.ts';
import { isTechnical } from '../synonyms.ts';

const RUN = /\p{sc=Han}{3,200}/gu;
const ENDING =
  /数据库|中间件|服务器|客户端|服务端|流水线|服务|系统|模块|接口|平台|网关|队列|中心|集群|环境|组件|引擎|仓库|任务|缓存|回调|协议|框架|算法|分支|团队|证书|索引|[表池键锁库]/g;
const VERBS =
  /依赖|调用|取代|替代|导致|属于|采用|基于|负责|访问|连接|写入|读取|部署|重启|启动|迁移|通知|发送|一[个张条套些]|[带用到从向对让为以及于由将]/;
const LOOK_BACK = 8;

interface Term {
  name: string;
  type: 'term';
  start: number;
  end: number;
}

export function chineseTermsIn(sentence: string): Term[] {
  const terms: Term[] = [];
  for (const { 0: run, index: offset } of sentence.matchAll(RUN)) {
    let from = 0;
    for (const { 0: ending, index } of run.matchAll(ENDING)) {
      const word = segment(run.slice(Math.max(from, index - LOOK_BACK), index)).at(-1);
      const next = run.slice(index, index + ending.length + 1);
      // 表示 and 库存 only begin with such a noun.
      if (ending.length === 1 && /^(?:表[示明达格单现]|键[盘值入]|锁[定住]|库存)/.test(next)) continue;
      from = index + ending.length;
      if (!word || word.stop || word.text.length < 2 || isEveryday(word.text)) continue;
      const isVerb = VERBS.test(word.text) && !(ending.length === 1 && isTechnical(word.text)) && word.text !== '用户';
      if (!isVerb)
        terms.push({
          name: word.text + ending,
          type: 'term',
          start: offset + index - word.text.length,
          end: offset + from,
        });
    }
  }
  return terms;
}
