<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE rss [<!ENTITY club "Harbour Rowing Club">]>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:media="http://search.yahoo.com/mrss/">
<channel><title>Club news</title><link>https://club.example/</link>
<item><title>&club; opens at six</title><link>/news?id=1&copy=2</link><description>Q&A at 7&nbsp;pm</description></item>
<item><title><![CDATA[<b>Sale</b> &amp; it&#8217;s on]]></title><guid>https://club.example/sale</guid>
  <content:encoded><![CDATA[<p>The long story</p>]]></content:encoded><description>The short one</description></item>
<item><title>Vec&lt;T&gt; when 1 < 2</title><guid isPermaLink="false">a&amp;b</guid>
  <description>One line<br>and the next</description></item>
<item><title>주말 훈련 안내</title><link>https://club.example/공지/3</link>
  <media:content url="https://club.example/3.jpg"><media:title>A boat</media:title>
  <media:description>A caption</media:description></media:content></item>
<item><description>&lt;p&gt;No title, no link&lt;/p&gt;&lt;p&gt;and no id&lt;/p&gt;</description></item>
</channel></rss>
