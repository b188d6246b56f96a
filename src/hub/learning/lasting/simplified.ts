/** The commonest characters of prompts in which traditional Chinese differs, each before its simplified form. */
const PAIRS =
  '總总終终遠远隨随時时絕绝對对嚴严萬万別别許许準准須须記记應应該该請请後后們们續续將将來来從从現现開开謹谨寫写規规則则範范憶忆約约慣惯風风統统習习' +
  '讓让麼么歡欢討讨厭厌無无沒没餘余傾倾較较寧宁願愿優优儘尽盡尽當当務务確确證证採采換换創创動动問问這这個个項项專专裡里裏里團团隊队決决棄弃認认預预' +
  '條条僅仅暫暂實实臨临說说過过訴诉講讲強强調调誰谁為为錯错編编碼码囉啰廢废話话註注釋释訊讯簡简體体灣湾覆复復复溝沟樣样圖图報报誤误敗败還还題题' +
  '鈕钮頁页標标顏颜點点擊击顯显畫画幫帮區区識识類类級级處处檔档結结論论內内經经驗验訓训術术選选測测試试資资數数據据庫库設设變变刪删執执運运錄录' +
  '檢检並并與与會会嗎吗進进發发於于參参計计議议構构組组邏逻輯辑間间種种給给麽么邊边長长東东關关係系機机單单導导輸输啟启環环載载連连態态際际';

const SIMPLIFIED = new Map(PAIRS.match(/../g)!.map(([traditional, simplified]) => [traditional!, simplified!]));

export function inSimplified(text: string): string {
  return text.replace(/[\u4e00-\u9fff]/g, (character) => SIMPLIFIED.get(character) ?? character);
}
