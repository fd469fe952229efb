<feed xmlns="http://www.w3.org/2005/Atom" xmlns:media="http://search.yahoo.com/mrss/" xml:base="https://notes.example/log/">
<entry><id>17</id><title>&lt;b&gt;as typed&lt;/b&gt;</title><summary>&lt;p&gt;HTML, unannounced&lt;/p&gt;</summary></entry>
<entry><id>tag:notes.example,2026:18</id><title type="html">&lt;i&gt;Oars&lt;/i&gt;</title><link href="../18"/>
  <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>Left</p><p>and &lt;right&gt;</p></div></content></entry>
<entry><id>urn:notes:19</id><title>Generics</title><link rel="edit" href="edit/19"/><link href="19"/>
  <content type="html">&lt;p&gt;In full&lt;/p&gt;</content><summary type="text">On List&lt;String&gt;</summary></entry>
<entry><id>video:20</id><title>A video</title><link href="https://notes.example/watch?v=20&amp;t=1"/>
  <media:group><media:title>Another title</media:title><media:content url="https://notes.example/20"/>
  <media:description>What it shows</media:description></media:group></entry>
</feed>
